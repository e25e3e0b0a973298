"""An audit's estimate in sentences."""

from ..learning.audit.estimate import Estimate
from ..wording import counted


def explain(estimate: Estimate) -> str:
    """Say what the estimate rests on, or why it cannot tell and what would help."""
    missed, wrong = estimate.missed, estimate.wrong
    audited = counted(estimate.audited, "audited picture")
    if estimate.refuted:
        return "You have since found more matches than the audit expected. Audit again."
    if missed.high == wrong.high == 0:
        return f"The export is likely to hold every match and nothing else, going by {audited}."
    sentences = [
        f"From {audited}.",
        "Nine times in ten, such a range holds the true number."
        if estimate.telling
        else "The ranges are too wide to go by: a larger audit narrows them.",
    ]
    if estimate.undecided:
        pictures = counted(estimate.undecided, "audit picture")
        sentences.append(
            f"The ranges allow for either answer on {pictures} that you skipped or passed over."
        )
    if 10 * estimate.unsampled > missed.width:
        sentences.append(
            f"They allow for {counted(estimate.unsampled, 'picture')} that no audit speaks for, "
            "such as new or skipped ones. Mark the skipped ones, or audit again."
        )
    if estimate.moved > max(wrong.width / 2, 2):
        sentences.append(
            "Pictures have crossed the cut since they were sampled, which widens them."
        )
    return " ".join(sentences)

"""How a sorting is going, to help a person decide when to stop."""

from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

from ..learning.sorting.accuracy import Accuracy, estimate_accuracy, foreseen_width
from ..learning.sorting.calibration import SOUGHT_FOR
from ..wording import counted
from .audits import Audits, marks_of
from .sorting import Sorting
from .sorting_results import tally

SortingAdvice = Literal["start", "missing_classes", "continue", "settled"]

_SETTLED_ACCURACY = 0.98
_LABELS_PER_CLASS, _LEAST_LABELS = 3, 40  # before that, too few were held out to go by
_LARGEST_PLAN = 10_000


@dataclass(frozen=True)
class SortingTrends:
    trained: bool
    expected_accuracy: float | None  # by the confidences; only an audit measures it
    expected_wrong: int | None
    classes_without_label: list[str]
    advice: SortingAdvice
    message: str
    suggest_collecting: bool  # it has settled


def sorting_trends(audits: Audits, search: Sorting) -> SortingTrends:
    counts, learner = tally(search), search.learner
    labelled = learner.evidence.labelled
    missing = [name for name, count in zip(search.classes, labelled, strict=False) if not count]
    images, labels = int(counts.labelled.sum() + counts.predicted.sum()), int(labelled.sum())
    if not (learner.trained and images):
        message = "Give the first pictures their classes."
        return SortingTrends(False, None, None, missing, "start", message, False)
    accuracy, audit = 1 - counts.expected_wrong / images, audited_accuracy(audits, search)
    is_refuted = audit is not None and audit.wrong.low > (1 - _SETTLED_ACCURACY) * images
    has_enough = labels >= max(_LEAST_LABELS, _LABELS_PER_CLASS * len(search.classes))
    advice: SortingAdvice
    if not search.pools["unlabelled"] and not search.snapshot.partial:
        advice, message = "settled", "No picture is left to ask about."
    elif not labels:
        advice, message = "start", "This goes by the names alone. Check a batch."
    elif missing and labels < SOUGHT_FOR * len(search.classes):
        advice = "missing_classes"
        which = f"“{missing[0]}” has" if len(missing) == 1 else f"{len(missing):,} classes have"
        message = f"{which} no label yet. The next batch looks for some."
    elif (
        has_enough and accuracy >= _SETTLED_ACCURACY and not (is_refuted or search.snapshot.partial)
    ):
        advice, message = "settled", "The sorting has settled: few pictures should be wrong."
    else:
        advice, message = "continue", "Some classes are still confused. Check another batch."
    if advice == "settled" and (doubted := len(search.doubts()[0])):
        message += f" But {counted(doubted, 'label')} may be wrong, and worth a review."
    wrong = round(counts.expected_wrong)
    return SortingTrends(True, accuracy, wrong, missing, advice, message, advice == "settled")


def audited_accuracy(audits: Audits, search: Sorting) -> Accuracy | None:
    """What all audits say of the sorting as it is now, once one has been answered."""
    samples = list(audits.samples(search).values())
    return estimate_accuracy(samples, marks_of(search), search.learner.review) if samples else None


def plan_accuracy(audits: Audits, search: Sorting, size: int, width: int | None) -> tuple[int, int]:
    """Return how many more answers a `width` needs, or else `size`, and the width they leave."""
    left, audited = search.learner.unlabelled_count, audits.progress(search)[1]
    share = tally(search).expected_wrong / max(left, 1)

    def width_after(more: int) -> int:
        return foreseen_width(share, audited + more, left - more)

    most = min(search.pools["unlabelled"], left, size if width is None else _LARGEST_PLAN)
    if width is not None:
        most = bisect_left(range(most), True, key=lambda more: width_after(more) <= width)
    return most, width_after(most)


def explain_accuracy(found: Accuracy, images: int) -> str:
    wrong = found.wrong
    if not wrong.high:
        return "No picture is left that could be in a wrong class, if the labels are right."
    sentences = [
        f"The model disagrees with {found.disagreed:,} of the {counted(found.audited, 'answer')}.",
        f"Of {counted(images, 'picture')}, "
        + (f"{wrong.low:,} to {wrong.high:,}" if wrong.low else f"up to {wrong.high:,}")
        + " may be in a wrong class (a 90% interval).",
    ]
    if found.undecided:
        sentences.append(f"The range allows for {counted(found.undecided, 'skipped answer')}.")
    if found.unsampled:
        late = counted(found.unsampled, "picture")
        sentences.append(f"It is wider for {late} that no audit could draw. Audit again.")
    return " ".join(sentences)

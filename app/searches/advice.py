"""Whether a search has settled, and what to do if it has not."""

from typing import Literal

from .search import Search

Advice = Literal["settled", "mark_more", "look_elsewhere", "get_model", "absent"]

MESSAGES: dict[Advice, str] = {
    "settled": "The matches have settled: few should be wrong, and few missed.",
    "mark_more": "The matches are not sure yet. Mark another batch.",
    "look_elsewhere": "Nothing has matched so far. Try an example, other words or another folder.",
    "get_model": "Colour and texture hardly tell these pictures apart. A model would do better.",
    "absent": "No picture seems to show this. Check the nearest ones, or try other words.",
}
_IN_VAIN = 40  # labels without a match, or with a poor result from colour and texture alone
_POOR_F1 = 0.7


def advise(search: Search) -> Advice:
    chances, pools = search.round.counted, search.pools
    labels = pools["relevant"] + pools["irrelevant"]
    if not pools["relevant"] and labels >= _IN_VAIN:
        return "look_elsewhere"
    if chances.absent:
        return "absent"
    has_both = pools["relevant"] and (pools["irrelevant"] or not pools["unlabelled"])
    if has_both and chances.is_settled(labels):
        return "settled"
    if labels >= _IN_VAIN and chances.best.f1 < _POOR_F1 and not search.snapshot.has("model"):
        return "get_model"
    return "mark_more"

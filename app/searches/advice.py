"""Whether a search has settled, and what to do if it has not."""

from typing import Literal

from .search import Search
from .searches import Searches

Advice = Literal["settled", "mark_more", "look_elsewhere", "get_model", "absent"]

MESSAGES: dict[Advice, str] = {
    "settled": "The matches have settled: few should be wrong, and few missed.",
    "mark_more": "The matches are not sure yet. Mark another batch.",
    "look_elsewhere": "Nothing has matched so far. Try an example, other words or another folder.",
    "get_model": "Colour and texture hardly tell these pictures apart. A model would do better.",
    "absent": "No picture seems to be mainly of this. Mark any that show it, or try other words.",
}
_IN_VAIN = 40  # labels without a match, or with a poor result from colour and texture alone
_POOR_F1 = 0.7


def advise(searches: Searches, search: Search) -> Advice:
    chances, pools = search.round.counted, search.pools
    labels = pools["relevant"] + pools["irrelevant"]
    if search.snapshot.partial:  # the chances know nothing of what the model has yet to see
        return "mark_more"
    if not pools["relevant"] and labels >= _IN_VAIN:
        return "look_elsewhere"
    if chances.absent:
        return "absent"
    has_both = pools["relevant"] and (pools["irrelevant"] or not pools["unlabelled"])
    if has_both and chances.is_settled(labels) and not searches.audits.finds_fault(search):
        return "settled"
    has_model = search.snapshot.has("model") or searches.collection.status.model.is_usable
    if labels >= _IN_VAIN and chances.best.f1 < _POOR_F1 and not has_model:
        return "get_model"
    return "mark_more"

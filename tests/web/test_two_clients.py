"""Two clients label, undo, redo and import, while requests come late, twice or unanswered."""

import itertools
from dataclasses import dataclass, field

from hypothesis import HealthCheck, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)

from tests.searching import Search

PATHS = ["red/0.jpg", "red/1.jpg", "blue/0.jpg"]
LABELS = st.sampled_from(["relevant", "irrelevant", "skip"])
CLIENTS = st.sampled_from([0, 1])
# A request that is "held" has not arrived yet. Any request may arrive later, again.
FATES = st.sampled_from(["answered", "answered", "reply lost", "held"])


@dataclass
class Request:
    client: int
    kind: str
    key: str
    target: object = None  # the model's round that an undo or redo names
    body: dict = field(default_factory=dict)
    labels: dict = field(default_factory=dict)
    made: int = 0


@dataclass(eq=False)
class Round:
    marks: dict  # path → (label, when it was given)


class Model:
    """A stack of rounds, in which the label given last wins."""

    def __init__(self):
        self.rounds, self.undone, self.empty_import, self.keys = [], [], None, set()

    @property
    def to_undo(self):
        return self.empty_import or (self.rounds[-1] if self.rounds else None)

    @property
    def to_redo(self):
        return self.undone[-1] if self.undone else None

    def marks(self):
        return {path: mark for each in self.rounds for path, mark in each.marks.items()}

    def take(self, request, now):
        """Returns whether it is accepted."""
        if request.key in self.keys:
            return True
        if request.kind in ("undo", "redo"):
            if request.target is not (self.to_undo if request.kind == "undo" else self.to_redo):
                return False
            if request.kind == "redo":
                self.rounds.append(self.undone.pop())
            elif not self.empty_import:
                self.undone.append(self.rounds.pop())
            self.empty_import = None
        else:
            self._label(request, now if request.kind == "import" else request.made)
        self.keys.add(request.key)
        return True

    def _label(self, request, made):
        changes = {}
        for path, label in request.labels.items():
            old, given = self.marks().get(path, (None, 0))
            if made < given:
                continue
            if request.kind == "pass over":
                changes |= {} if old else {path: (label, 0)}
            elif label != old:
                changes[path] = (label, made)
            elif holding := [each for each in self.rounds if path in each.marks]:
                holding[-1].marks[path] = (label, made)
        if changes:
            self.rounds.append(Round(changes))
            self.undone, self.empty_import = [], None
        elif request.kind == "import":
            self.empty_import = Round({})


class TwoClients(RuleBasedStateMachine):
    def __init__(self, server):
        super().__init__()
        self.server, self.search, self.model = server, Search(server), Model()
        self.ticks, self.sent, self.views = itertools.count(1), [], {}
        self.look(0)
        self.look(1)

    @rule(client=CLIENTS)
    def look(self, client):
        state = self.search.state()
        self.views[client] = {
            "undo": (state["round_id"], self.model.to_undo),
            "redo": (state["redo_id"], self.model.to_redo),
        }

    @rule(
        client=CLIENTS,
        labels=st.dictionaries(st.sampled_from(PATHS), LABELS | st.none(), min_size=1),
        fate=FATES,
    )
    def label(self, client, labels, fate):
        self.mark(client, "label", labels, fate)

    @rule(client=CLIENTS, path=st.sampled_from(PATHS), fate=FATES)
    def pass_over(self, client, path, fate):
        self.mark(client, "pass over", {path: "irrelevant"}, fate)

    @rule(client=CLIENTS, labels=st.dictionaries(st.sampled_from(PATHS), LABELS), fate=FATES)
    def import_labels(self, client, labels, fate):
        self.send(Request(client, "import", f"key {next(self.ticks)}", labels=labels), fate)

    @rule(client=CLIENTS, kind=st.sampled_from(["undo", "undo", "redo"]), fate=FATES)
    def undo_or_redo(self, client, kind, fate):
        round_id, target = self.views[client][kind]
        if target:
            key = f"key {next(self.ticks)}"
            self.send(Request(client, kind, key, target, {"round_id": round_id}), fate)

    @precondition(lambda self: self.sent)
    @rule(data=st.data())
    def arrive_late_or_again(self, data):
        self.deliver(self.sent[data.draw(st.integers(0, len(self.sent) - 1))])

    @invariant()
    def the_stored_labels_are_the_models(self):
        marks = self.model.marks().items()
        assert self.search.labels() == {
            self.server.ids[p]: label for p, (label, _) in marks if label
        }
        state = self.search.state()
        assert state["round"] == len(self.model.rounds)
        assert (state["round_id"] is None) == (self.model.to_undo is None)
        assert (state["redo_id"] is None) == (self.model.to_redo is None)

    def mark(self, client, kind, labels, fate):
        now = float(self.server.http.get("/api/strategies").headers["Morelike-Time"])
        each = {"made_at": now, "if_unmarked": kind == "pass over"}
        marks = [
            {"image": self.server.ids[p], "label": label, **each} for p, label in labels.items()
        ]
        tick = next(self.ticks)
        self.send(Request(client, kind, f"key {tick}", None, {"labels": marks}, labels, tick), fate)

    def send(self, request, fate):
        self.sent.append(request)
        if fate != "held":
            self.deliver(request)
        if fate == "answered":
            self.look(request.client)

    def deliver(self, request):
        http, url = self.server.http, self.search.url
        if request.kind == "import":
            table = "\n".join(map(",".join, [("path", "label"), *request.labels.items()]))
            reply = http.post(f"{url}/labels/import", params={"key": request.key}, content=table)
        else:
            route = request.kind if request.target else "labels"
            reply = http.post(f"{url}/{route}", json=request.body | {"key": request.key})
        assert reply.status_code == (200 if self.model.take(request, next(self.ticks)) else 409)


def test_the_stored_labels_equal_a_simple_models_in_any_order(tinted):
    run_state_machine_as_test(
        lambda: TwoClients(tinted),
        settings=settings(
            max_examples=40,
            stateful_step_count=30,
            derandomize=True,
            deadline=None,
            database=None,
            suppress_health_check=list(HealthCheck),
        ),
    )

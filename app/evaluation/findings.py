"""What an evaluation found, as tables, a CSV file and a report."""

import csv
import io
import re
from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from ..arrays import Rows
from .curves import Panel, draw_curves
from .metrics import CONFIDENCE, Estimate
from .report import Section, Table, to_html
from .simulation import MEASURES, Protocol, Scores, User

# Where a spreadsheet could see a formula, a number or a date; some start a cell at a semicolon.
_NOT_PLAIN_TEXT = re.compile(r"""^(?=[\W\d])|(?<=[;\t\r\n])(?=[\s"]*[=+\-@＝＋－＠])""")
_PARTS = ("", "_low", "_high", "_difference", "_difference_low", "_difference_high")


@dataclass(frozen=True)
class Findings:
    title: str
    summary: str
    protocol: Protocol
    users: list[User]
    scores: dict[str, Scores]  # the default's come first

    def final_table(self) -> Table:
        """Every measure after the last round."""
        rows = []
        for name, scores in self.scores.items():
            *figures, _ = (Estimate.of(column) for column in scores[:, -1].T)
            milliseconds = np.median(scores[:, :, -1])
            rows.append([name, *(f"{figure:.3f}" for figure in figures), f"{milliseconds:.0f}"])
        return Table(["Strategy", "mAP", f"P@{self.protocol.k}", "Recall", "MCC", "ms"], rows)

    def progress_table(self) -> Table:
        """Mean mAP at up to five moments, and the paired difference at the last."""
        moments = np.unique(np.linspace(0, self.protocol.rounds, 5).round().astype(int))
        rows = []
        for name, scores in self.scores.items():
            gain = Estimate.of(scores[:, -1, 0] - self._default[:, -1, 0])
            means = (f"{mean:.3f}" for mean in scores[:, moments, 0].mean(axis=0))
            rows.append([name, *means, "" if scores is self._default else f"{gain:+.3f}"])
        return Table(["Strategy", "Start", *map(str, moments[1:]), "Against default"], rows)

    def to_csv(self) -> bytes:
        text = io.StringIO()
        writer = csv.writer(text)
        figures = [f"{measure}{part}" for measure in MEASURES for part in _PARTS]
        writer.writerow(["strategy", "class", "searches", "round", *figures])
        for wanted, users in {"": np.arange(len(self.users)), **self._users_by_class()}.items():
            cell = _NOT_PLAIN_TEXT.sub("'", wanted)
            for name, scores in self.scores.items():
                for number in range(self.protocol.rounds + 1):
                    cells = _cells(scores[users, number], self._default[users, number])
                    writer.writerow([name, cell, len(users), number, *cells])
        return text.getvalue().encode("utf-8-sig")

    def to_html(self) -> str:
        last, k = self.protocol.rounds, self.protocol.k
        titles = ("Mean average precision", f"Precision at {k}", "Recall", "Matthews correlation")
        sections = [
            Section(
                "Learning curves",
                f"Bands and ± are {CONFIDENCE:.0%} confidence intervals of the mean over searches.",
                figure=draw_curves([self._panel(*pair) for pair in enumerate(titles)]),
            ),
            Section(
                "mAP by round",
                "Every strategy met the same users, so the last column is a paired difference. "
                "One that is smaller than its ± may be noise.",
                table=self.progress_table(),
            ),
            Section(
                f"After round {last}",
                "Recall and Matthews correlation (MCC) are those of the matches: the images marked "
                "relevant or above the cut. The time is the median to learn, rank and ask.",
                table=self.final_table(),
            ),
            Section(f"mAP by class, after round {last}", table=self._class_table()),
        ]
        return to_html(self.title, self.summary, sections)

    @property
    def _default(self) -> Scores:
        return next(iter(self.scores.values()))

    def _users_by_class(self) -> dict[str, Rows]:
        users: dict[str, list[int]] = {}
        for at, user in enumerate(self.users):
            users.setdefault(user.wanted, []).append(at)
        return {name: np.array(users[name]) for name in sorted(users)}

    def _panel(self, measure: int, title: str) -> Panel:
        lines = {
            name: [Estimate.of(trials) for trials in scores[:, :, measure].T]
            for name, scores in self.scores.items()
        }
        rounds = range(self.protocol.rounds + 1)
        return Panel(title, f"Rounds of {self.protocol.batch_size} labels", rounds, lines)

    def _class_table(self) -> Table:
        rows = [
            [
                name,
                str(len(users)),
                *(f"{s[users, -1, 0].mean():.3f}" for s in self.scores.values()),
            ]
            for name, users in self._users_by_class().items()
        ]
        return Table(["Class", "Searches", *self.scores], rows)


def _cells(scores: Scores, default: Scores) -> Iterator[str]:
    """One search alone has no interval."""
    for values, baseline in zip(scores.T, default.T, strict=True):
        for trials in (values, values - baseline):
            if len(trials) == 1:
                yield from (f"{trials[0]:.4f}", "", "")
            else:
                estimate = Estimate.of(trials)
                yield from (f"{end:.4f}" for end in (estimate.mean, estimate.low, estimate.high))

"""The paper's data: two Gaussians, and five sets from the UCI Machine Learning Repository."""

import csv
from collections.abc import Collection
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from sklearn.preprocessing import minmax_scale, scale

from ...arrays import Floats, Rows
from ...errors import InvalidError

_SCALINGS = {"unit": minmax_scale, "standard": scale, "raw": np.asarray}


@dataclass(frozen=True)
class Data:
    points: Floats
    labels: Rows  # +1 or −1

    def __getitem__(self, which: Rows | slice) -> "Data":
        return Data(self.points[which], self.labels[which])

    def __len__(self) -> int:
        return len(self.labels)


def two_gaussians(rng: np.random.Generator) -> Data:
    labels = np.repeat([-1, 1], 500)
    points = 8 * labels[:, None] + rng.normal(0, 8**0.5, (len(labels), 2))
    return Data(points.astype(np.float32), labels)


class Uci:
    def __init__(self, folder: Path, scaling: str) -> None:
        self._folder, self._scaling = folder, scaling
        self.dermatology = self._data(self._rows("dermatology.data", 35, -1), {"1", "2"})
        self.ionosphere = self._data(self._rows("ionosphere.data", 35, -1), {"g"})
        self.thyroid = self._data(self._rows("new-thyroid.data", 6, 0), {"1"})
        train, test = (self._rows(f"segmentation.{part}", 20, 0) for part in ("data", "test"))
        image = self._data(train + test, {"BRICKFACE", "SKY", "FOLIAGE"})
        self.image_train, self.image_test = image[: len(train)], image[len(train) :]
        letters = self._rows("letter-recognition.data", 17, 0)
        self.letter = self._data([row for row in letters if row[0] in "ABCD"], {"A", "B"})

    def _rows(self, name: str, width: int, class_at: int) -> list[tuple[str, list[float]]]:
        """Return each complete row's class and numbers. Header lines have another width."""
        path = self._folder / name
        try:
            with path.open(encoding="utf-8-sig", newline="") as file:
                table = [row for row in csv.reader(file) if len(row) == width and "?" not in row]
            rows = [(row.pop(class_at).strip(), list(map(float, row))) for row in table]
        except OSError as error:
            raise InvalidError(f"Cannot read {path}: {error.strerror}.") from None
        except (ValueError, csv.Error):
            rows = []
        if not rows:
            raise InvalidError(f"{path} is not the UCI file, with {width} values on each line.")
        return rows

    def _data(self, rows: list[tuple[str, list[float]]], positive: Collection[str]) -> Data:
        labels = np.array([1 if name in positive else -1 for name, _ in rows])
        if len(set(labels.tolist())) < 2:
            raise InvalidError(f"A file in {self._folder} lacks the classes that the paper uses.")
        points = _SCALINGS[self._scaling](np.array([numbers for _, numbers in rows]))
        return Data(points.astype(np.float32), labels)

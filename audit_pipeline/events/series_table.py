"""Daily series: a numerator and a denominator for each key and day."""

import sys
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, field
from datetime import date
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import ArrayLike, NDArray

from audit_pipeline.findings.grouping import grouped
from audit_pipeline.project.calendar import Period

Floats = NDArray[np.float64]


class Key(NamedTuple):
    measure: str
    event: str = ""
    property: str = ""
    dimension: str = ""
    segment: str = ""


class Counts(NamedTuple):
    numerator: float
    denominator: float


@dataclass(frozen=True)
class SeriesTable:
    span: Period
    series: dict[Key, Floats] = field(default_factory=dict)
    """Two rows, the numerators and the denominators, with a column for each day of `span`."""

    @classmethod
    def of(cls, span: Period, series: Mapping[Key, Mapping[date, tuple[float, float]]]) -> "SeriesTable":
        days = span.days
        arrays = {key: np.array([one.get(day, (0, 0)) for day in days], float) for key, one in series.items()}
        return cls(span, {key: counts.T for key, counts in arrays.items()})

    @classmethod
    def of_lists(cls, span: Period, rows: pa.Table) -> "SeriesTable":
        """From the result of sql/series/table.sql."""
        keys = map(Key, *(map(sys.intern, rows[name].to_pylist()) for name in Key._fields))
        cells = pc.list_parent_indices(rows["days"]).to_numpy() * len(span) + _flat(rows["days"])
        counts = np.zeros((2, len(rows) * len(span)))
        for sums, name in zip(counts, ("numerators", "denominators"), strict=True):
            np.add.at(sums, cells, _flat(rows[name]))
        series = dict(zip(keys, counts.reshape(2, len(rows), len(span)).swapaxes(0, 1), strict=True))
        return cls(span, {key: series[key] for key in sorted(series)})

    def add(self, key: Key, columns: Sequence[int], numerators: ArrayLike, denominators: ArrayLike) -> None:
        counts = self.series[key] = np.zeros((2, len(self.span)))
        counts[:, columns] = np.array([numerators, denominators])

    def stacked(self, measure: str, partial: Collection[date]) -> tuple[list[Key], Floats, Floats]:
        """A measure's keys, with a row of numerators and of denominators for each. Partial days have no denominator."""
        keys = [key for key in self.series if key.measure == measure]
        counts = np.array([self.series[key] for key in keys]).reshape(len(keys), 2, len(self.span))
        return keys, counts[:, 0], counts[:, 1] * [day not in partial for day in self._days]

    def days_of(self, key: Key) -> dict[date, Counts]:
        """In order, the days that have a denominator."""
        pairs = self.series[key].T.tolist() if key in self.series else []
        return {day: Counts(*pair) for day, pair in zip(self._days, pairs, strict=False) if pair[1] > 0}

    @cached_property
    def keys_by_event(self) -> dict[str, list[Key]]:
        return grouped(self.series, lambda key: key.event)

    @cached_property
    def _days(self) -> list[date]:
        return list(self.span.days)


def _flat(lists: pa.ChunkedArray) -> NDArray[Any]:
    return np.asarray(pc.list_flatten(lists))

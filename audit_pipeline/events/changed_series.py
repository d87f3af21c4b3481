"""A series as the detector left it on one day, and the changes that it amounts to in a period."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from math import isnan

import numpy as np
from numpy.typing import NDArray

from audit_pipeline.events.changes import BASELINE_DAYS, Change
from audit_pipeline.events.scale import Scale
from audit_pipeline.events.series_table import Floats, Key
from audit_pipeline.findings.band import Point
from audit_pipeline.findings.dating import Direction, step_day
from audit_pipeline.project.calendar import Period

OVERWHELMING_POINTS, OVERWHELMING_FACTOR, OVERWHELMING_SCORE = 0.5, 5, 6


@dataclass(frozen=True, eq=False)
class ChangedSeries:
    """A series that left its band on some day. Each array has an entry for each of `days`."""

    key: Key
    scale: Scale
    spreads: float
    days: list[date]
    numerator: Floats
    denominator: Floats
    hits: Floats
    size: Floats
    mean: Floats
    usual: Floats
    """The level of the ordinary days before each day, which have `usual_size` together."""
    usual_size: Floats
    dispersion: Floats
    """How many times more than chance those days vary."""
    is_ordinary: NDArray[np.bool_]
    sign: NDArray[np.int8]
    """1 or -1 on a changed day."""
    start: NDArray[np.int16]
    """The first day of the change that is open on each day, or -1."""
    became_usual: NDArray[np.bool_]
    """On the first day of a change that did."""

    def changes(self, period: Period) -> Iterator[Change]:
        """Those with a changed day in the period."""
        within = np.array([day in period for day in self.days])
        directions: dict[Direction, int] = {"up": 1, "down": -1}
        for direction, sign in directions.items():
            changed = np.flatnonzero((self.sign == sign) & within)
            if len(changed) and not self._is_return(self.start[changed[-1]]):
                yield self._change(direction, changed, within)

    def _is_return(self, first: int) -> bool:
        """Back to the level from before a change that had become usual: a fix, not a break."""
        earlier = np.flatnonzero(self.became_usual[:first])
        if not len(earlier):
            return False
        mean, usual, former = self.mean[first], self.usual[first], self.usual[earlier[-1]]
        return bool(abs(mean - former) < abs(usual - former) / 2)

    @np.errstate(all="ignore")
    def _change(self, direction: Direction, changed: NDArray[np.intp], within: NDArray[np.bool_]) -> Change:
        scale, days, size, key = self.scale, self.days, self.size, self.key
        first = int(self.start[changed[-1]])
        run = np.flatnonzero((self.start == first) & (self.sign != 0))
        seen = [*np.flatnonzero(self.is_ordinary[:first])[-BASELINE_DAYS:], *run]
        counts, totals = ({days[i]: float(of[i]) for i in seen} for of in (self.numerator, self.denominator))
        step = step_day(counts, totals, direction) or days[first]
        run = np.array([day for day in run if days[day] >= step])
        usual, mean = self.usual[first], self.hits[run].sum() / size[run].sum()
        before, now = float(scale.value(usual)), float(scale.value(mean))
        if scale.measure.form == "share":
            is_vast = abs(now - before) >= OVERWHELMING_POINTS
        else:
            is_vast = max(now, before) >= OVERWHELMING_FACTOR * min(now, before)
        deviance = scale.deviance(mean, size[run].sum(), usual, self.usual_size[first])
        usuals = self.usual[np.maximum(0, self.start)]
        excess = np.nan_to_num(scale.excess(self.mean, size, usuals))
        rows = self.denominator
        if scale.measure.form == "ratio":
            rows = self.numerator + excess * (self.sign < 0)
        return Change(
            measure=scale.measure,
            event=key.event,
            property=key.property,
            dimension=key.dimension,
            segment=key.segment,
            direction=direction,
            since=days[run[0]],
            last_day=days[run[-1]],
            is_ongoing=bool(self.start[-1] == first),
            is_new_usual=bool(self.became_usual[first]),
            usual=before,
            now=now,
            rows=float(self.denominator[run].mean()),
            excess=float(excess[run].mean()),
            is_overwhelming=is_vast and bool(deviance / self.dispersion[first] >= OVERWHELMING_SCORE**2),
            excess_by_day={days[i]: round(excess[i]) for i in changed},
            rows_by_day={days[i]: round(rows[i]) for i in np.flatnonzero(within & (size > 0))},
            find_points=self._points,
            denominators={days[i]: float(self.denominator[i]) for i in np.flatnonzero(size > 0)},
        )

    @np.errstate(all="ignore")
    def _points(self) -> dict[date, Point]:
        band, values = self._band().tolist(), self.scale.value(self.mean).tolist()
        low, high = ([None if isnan(edge) else edge for edge in side] for side in band)
        return {
            self.days[i]: Point(values[i], low[i], high[i], bool(self.sign[i]))
            for i in np.flatnonzero(self.size > 0)
        }

    def _band(self) -> Floats:
        """The least and the most that would have passed on each day, found by trying values on both sides."""
        days = np.where(self.start >= 0, self.start, np.arange(len(self.days)))
        usual, weight, dispersion = (of[days] for of in (self.usual, self.usual_size, self.dispersion))
        limits = np.array((-20, 20) if self.scale.measure.form == "level" else (0, 1 - 1e-9))[:, None]
        near, far = usual, limits + (usual if self.scale.measure.form == "level" else 0)
        for _ in range(48):
            mean = (near + far) / 2
            deviance = self.scale.deviance(mean, self.size, usual, weight)
            is_out = self.scale.matters(mean, usual) & (deviance >= dispersion * self.spreads**2)
            near, far = np.where(is_out, near, mean), np.where(is_out, mean, far)
        return self.scale.value(near)

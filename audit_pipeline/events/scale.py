"""How far apart two values of a measure are, and whether that matters."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from audit_pipeline.events.changes import Measure
from audit_pipeline.events.series_table import Floats


@dataclass(frozen=True)
class Scale:
    """A measure's arithmetic. Each day is `hits` out of `size`, and their quotient is its mean.

    A ratio is judged as the numerator's share of both counts, and a level by its logarithm.
    """

    measure: Measure

    def counts(self, numerator: Floats, denominator: Floats) -> tuple[Floats, Floats]:
        size = np.where(denominator > 0, denominator, 0)
        if self.measure.form == "level":
            size = np.where(numerator > 0, size, 0)
            return np.where(size > 0, size * np.log(numerator / size), 0), size
        hits = np.where(size > 0, numerator, 0)
        return (hits, hits + size) if self.measure.form == "ratio" else (np.minimum(hits, size), size)

    def value(self, mean: Floats) -> Floats:
        if self.measure.form == "level":
            return np.exp(mean)
        return mean / (1 - mean) if self.measure.form == "ratio" else mean

    def deviance(self, mean: Floats, size: Floats, usual: Floats, usual_size: Floats) -> Floats:
        """The square of the distance between two samples, in standard errors of chance."""
        if self.measure.form == "level":
            return ((mean - usual) / self.measure.scatter) ** 2 * size * usual_size / (size + usual_size)
        both = (mean * size + usual * usual_size) / (size + usual_size)
        return 2 * (size * _divergence(mean, both) + usual_size * _divergence(usual, both))

    def matters(self, mean: Floats, usual: Floats) -> NDArray[np.bool_]:
        measure, now, before = self.measure, self.value(mean), self.value(usual)
        low, high = np.minimum(now, before), np.maximum(now, before)
        is_large = high >= measure.factor * low
        if measure.form == "share":
            is_large |= 1 - low >= measure.factor * (1 - high)
        return is_large & (high > low) & (high - low >= measure.points)

    def excess(self, mean: Floats, size: Floats, usual: Floats) -> Floats:
        if self.measure.form == "level":
            return size
        denominator = size * (1 - mean) if self.measure.form == "ratio" else size
        return np.abs(self.value(mean) - self.value(usual)) * denominator


def _divergence(share: Floats, expected: Floats) -> Floats:
    def term(one: Floats, other: Floats) -> Floats:
        return one * np.log(np.fmax(one / other, 1e-300))  # the logarithm of 0 or NaN is slow

    return np.fmax(0, term(share, expected) + term(1 - share, 1 - expected))

"""Which app versions hold a defect: an old tail that a release has fixed, or a release that brought it."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import dataclass

from audit_pipeline.findings.decisions import VERSION_TAIL_PCT
from audit_pipeline.findings.releases import Release, release_number
from audit_pipeline.rules.grading import CHANCE_ROWS

CLEANER = 10
"""The versions on the other side of a release must have the defect this many times less often."""


@dataclass(frozen=True)
class Split:
    release: str
    is_tail: bool
    """True when the defect lies before the release, False when it lies in and after it."""
    rows: int
    """With the defect, on that side."""


def split_by_release(defects: Mapping[str, int], rows: Mapping[str, int]) -> Split | None:
    """The release that parts the rows with the defect from the others most cleanly, if any does."""
    names = {number: version for version in (*defects, *rows) if (number := release_number(version))}
    bad, seen = _by_release(defects), _by_release(rows)
    seen |= bad
    bad_before = rows_before = 0
    best: tuple[float, Split] | None = None
    for number in sorted(names):
        before, after = (bad_before, rows_before), (bad.total() - bad_before, seen.total() - rows_before)
        for is_tail, (held, among), (others, others_among) in ((True, before, after), (False, after, before)):
            if not held or 100 * held < VERSION_TAIL_PCT * sum(defects.values()):
                continue
            expected = held / among * others_among
            if expected >= max(CHANCE_ROWS, CLEANER * others) and (not best or held**2 / among > best[0]):
                best = held**2 / among, Split(names[number], is_tail, held)
        bad_before, rows_before = bad_before + bad[number], rows_before + seen[number]
    return best[1] if best else None


def _by_release(rows: Mapping[str, int]) -> Counter[Release]:
    counts: Counter[Release] = Counter()
    for version, count in rows.items():
        if number := release_number(version):
            counts[number] += count
    return counts

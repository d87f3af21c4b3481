"""Groups items and drops repeats, in the order of first appearance."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterable
from typing import TypeVar

T = TypeVar("T")
K = TypeVar("K", bound=Hashable)


def grouped(items: Iterable[T], key: Callable[[T], K]) -> dict[K, list[T]]:
    groups = defaultdict(list)
    for item in items:
        groups[key(item)].append(item)
    return dict(groups)


def distinct(names: Iterable[str]) -> list[str]:
    """Without empty ones."""
    return [name for name in dict.fromkeys(names) if name]

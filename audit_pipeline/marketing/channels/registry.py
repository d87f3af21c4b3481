"""The UTM registry: the approved source and medium pairs, and the channel that each is meant for."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from pathlib import Path

from audit_pipeline.errors import refusal
from audit_pipeline.marketing.channels.classifier import channel_key
from audit_pipeline.marketing.channels.utm import Pair, folded
from audit_pipeline.storage.tables import Layout, read_table

ANY_SOURCE = "*"
_LAYOUT = Layout(
    required=("source", "medium"),
    optional=("channel",),
    aliases={
        "utm_source": "source",
        "utm_medium": "medium",
        "expected_channel": "channel",
        "channel_group": "channel",
    },
)


@dataclass(frozen=True)
class Registry:
    """Has no pairs when the user gave none: a file without any is refused."""

    channels: Mapping[Pair, str] = field(default_factory=dict)
    """By approved pair. Empty where the registry names no channel."""

    def approves(self, source: str, medium: str) -> bool:
        """Exactly as spelt: GA4 reports keep case apart."""
        return (source, medium) in self.channels or (ANY_SOURCE, medium) in self.channels

    def channel_of(self, source: str | None, medium: str | None) -> str | None:
        """In any case, as channel rules match."""
        source, medium = folded(source), folded(medium)
        return self._by_folded_pair.get((source, medium)) or self._by_folded_pair.get((ANY_SOURCE, medium))

    @cached_property
    def _by_folded_pair(self) -> dict[Pair, str]:
        return {(folded(s), folded(m)): channel for (s, m), channel in self.channels.items() if channel}


def load_registry(path: Path) -> Registry:
    table = read_table(path, _LAYOUT)
    channels: dict[Pair, str] = {}
    for row in table.rows:
        source, medium = row.parse("source", str, needed=True), row.parse("medium", str, needed=True)
        if not (source and medium):
            continue
        earlier, channel = channels.get((source, medium)), row["channel"]
        if earlier and channel and channel_key(earlier) != channel_key(channel):
            row.reject(f'{source} / {medium} is "{channel}" here, and "{earlier}" further up')
        channels[source, medium] = earlier or channel
    table.problems.raise_any()
    if not channels:
        raise refusal(path, "lists no source and medium pair")
    return Registry(channels)

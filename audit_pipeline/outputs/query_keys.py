"""The asset keys of the queries over an output's tables."""

from collections.abc import Callable, Sequence

from audit_pipeline.project.config.outputs import Output
from audit_pipeline.project.config.root import Config


def query_key(
    config: Config, name: str, entry: object, entries: Callable[[Output], Sequence[object]]
) -> tuple[str, ...]:
    """Named after the first output that lists `entry`, so that outputs which share a table share its query."""
    key, listed = next((key, entries(one)) for key, one in config.outputs.items() if entry in entries(one))
    return "outputs", key, f"{name}_{listed.index(entry) + 1}"

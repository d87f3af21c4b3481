"""Who answers for an output, its sources and its alert routes, from audit.yaml and the owner register."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass

from audit_pipeline.outputs.controls.registers import Ownership, filled
from audit_pipeline.outputs.dbt.manifest import Node
from audit_pipeline.project.config.outputs import Output
from audit_pipeline.project.config.root import Config


@dataclass(frozen=True)
class Owners:
    output: Ownership
    sources: Mapping[str, Ownership]
    routes: Mapping[str, Ownership]
    """Those that carry the output's findings. A route's owner is its contact."""


def sources_of(config: Config, output: Output, lineage: Iterable[Node]) -> dict[str, str]:
    """The tools that its gate requires and the dbt sources behind it, each with the owner that it names."""
    sources = {
        key.lower(): tool.owner
        for key, tool in config.tools.items()
        if any(not required.tools or key in required.tools for required in output.requires)
    }
    for node in lineage:
        if name := node.source_name.lower():
            sources[name] = sources.get(name) or node.owner
    return sources


def owners_of(
    config: Config, key: str, sources: Mapping[str, str], register: Mapping[str, Ownership]
) -> Owners:
    def entry(name: str, owner: str, backup: str = "") -> Ownership:
        listed = register.get(name.lower(), Ownership())
        return Ownership(filled(owner) or listed.owner, filled(backup) or listed.backup, listed.acknowledged)

    output = config.outputs[key]
    return Owners(
        output=entry(key, output.owner, output.backup),
        sources={name: entry(name, owner) for name, owner in sources.items()},
        routes={
            name: entry(name, route.contact)
            for name, route in config.alerts.routes.items()
            # Alerts are routed by the owner in audit.yaml, whatever the register says.
            if route.serves(output.owner)
        },
    )

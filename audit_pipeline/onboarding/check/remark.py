"""What a check says of an event or a property."""

from dataclasses import dataclass

from audit_pipeline.project.plan.model import Event, Property


@dataclass(frozen=True)
class Remark:
    about: Event | Property
    text: str
    is_error: bool = True
    """The data cannot match the plan. Otherwise it is a warning: probably a slip."""

"""The kinds of constraint on a value.

To add one, give the plan a column, word it here, and test it in sql/inventory/parts/violations.sql.
"""

from audit_pipeline.project.plan.model import Property

CONSTRAINTS = {
    "pattern": "not matching {}",
    "min": "below the minimum of {}",
    "max": "above the maximum of {}",
}
"""What a value that breaks it is, by the field of `Property` that holds its argument."""


def constraints_of(planned: Property) -> dict[str, str]:
    """Each argument that the plan gives, as text."""
    given = {kind: getattr(planned, kind) for kind in CONSTRAINTS}
    return {
        kind: argument if isinstance(argument, str) else str(argument).removesuffix(".0")
        for kind, argument in given.items()
        if argument not in (None, "")
    }

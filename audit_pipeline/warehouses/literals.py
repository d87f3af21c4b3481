"""A statement as a person can paste it into a console: its values written out, and the salt withheld."""

import re
from datetime import UTC, date, datetime

from audit_pipeline.warehouses.engines import ENGINES, Engine
from audit_pipeline.warehouses.statement import Statement, Value

_SALT = re.compile(r"salt(_\d+)?")


def pasteable(statement: Statement) -> str:
    engine = ENGINES[statement.dialect]
    parts = statement.marked.split("\0")
    parts[1::2] = [
        _literal(engine, "the salt is withheld" if _SALT.fullmatch(name) else statement.parameters[name])
        for name in parts[1::2]
    ]
    return "".join(parts)


def _literal(engine: Engine, value: Value) -> str:
    match value:
        case bool():
            return str(value).upper()
        case int() | float():
            # An exponent makes it a float everywhere; brackets keep `1 - -1` from starting a comment.
            number = f"{value!r}e0" if isinstance(value, float) and "e" not in repr(value) else repr(value)
            return f"({number})" if value < 0 else number
        case datetime():
            instant = value if value.tzinfo else value.replace(tzinfo=UTC)
            return f"CAST('{instant.isoformat(' ')}' AS {engine.timestamp_type})"
        case date():
            return f"DATE '{value}'"
        case list():
            return f"[{', '.join(map(engine.text_literal, value))}]"
        case str():
            return engine.text_literal(value)

"""Snowflake's errors as SourceErrors. Its own text can quote a data value, so only names are taken from it."""

import re

from snowflake.connector import errors

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.warehouses import SnowflakeConfig
from audit_pipeline.warehouses.deadline import timed_out
from audit_pipeline.warehouses.statement import Statement

FAULTS = (errors.Error, OSError)
"""OSError covers time-outs and lost connections."""

_CANCELLED, _NO_WAREHOUSE, _TIMED_OUT, _NO_COLUMN = 604, 606, 630, 904
_NO_OBJECT, _NO_PRIVILEGE, _OVER_QUOTA = 2003, 3001, 90073


def explain(error: Exception, name: str, config: SnowflakeConfig, statement: Statement) -> SourceError:
    number = getattr(error, "errno", None)
    if isinstance(error, TimeoutError) or number in (_CANCELLED, _TIMED_OUT):
        return timed_out(name, config.timeout)
    if not isinstance(error, errors.ProgrammingError):
        return _unavailable(name)
    named = _name_in(error, statement)
    if number == _NO_WAREHOUSE:
        remedy = f"Set warehouses.{name}.warehouse, and grant the audit's role USAGE on it."
        return SourceError(f"The connection {name} has no virtual warehouse that it may use.", remedy)
    if number == _OVER_QUOTA:
        remedy = "Raise its quota, or wait until it resets."
        return SourceError(f"A resource monitor has suspended the virtual warehouse of {name}.", remedy)
    if number in (_NO_OBJECT, _NO_PRIVILEGE):
        return SourceError(
            f"{named or 'A table'} does not exist, or the audit's role may not read it.",
            "Grant USAGE on its database and schema, and SELECT on the table.",
        )
    if number == _NO_COLUMN and named:
        cause = f"Snowflake finds no column {named} for {statement.template}."
        return SourceError(cause, "Check that it is the right table.")
    return SourceError(
        f"Snowflake refused {statement.template} (error {number}).",
        f"Its own message is in the query history, under {error.sfqid or config.query_tag}.",
    )


def explain_sign_in(error: Exception, name: str, config: SnowflakeConfig) -> SourceError:
    if config.connection and "Invalid connection_name" in str(error):
        remedy = "Add it there, or set SNOWFLAKE_HOME to the folder of that file."
        return SourceError(f"Snowflake's connections.toml has no connection {config.connection}.", remedy)
    if isinstance(error, TimeoutError | ConnectionError | errors.OperationalError):
        return _unavailable(name)
    number = f" (error {error.errno})" if isinstance(error, errors.Error) else ""
    return SourceError(
        f"Signing in to the warehouse {name} failed{number}.",
        "Check its account, user, role, and key or password.",
    )


def _unavailable(name: str) -> SourceError:
    return SourceError(
        f"The warehouse {name} cannot be reached, or stayed busy through every retry.",
        "Check its account and the network, and run again.",
    )


def _name_in(error: errors.Error, statement: Statement) -> str:
    """The name that the error quotes, if the statement has it too: then it is no data value."""
    quoted = re.search(r"'([^'\n]+)'", error.raw_msg or "")
    name = quoted[1].replace('"', "") if quoted else ""
    return name if all(part in statement.sql.upper() for part in name.upper().split(".")) else ""

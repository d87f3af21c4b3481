"""Snowflake's errors as SourceErrors. Its own text can quote a data value, so only names are taken from it."""

import re

from snowflake.connector import errorcode, errors

from audit_pipeline.errors import SourceError
from audit_pipeline.project.config.warehouses import SnowflakeConfig
from audit_pipeline.warehouses.base import TooLarge, TooSlow
from audit_pipeline.warehouses.deadline import timed_out
from audit_pipeline.warehouses.statement import Statement

FAULTS = (errors.Error, OSError)
"""OSError covers time-outs and lost connections."""

_CANCELLED, _NO_WAREHOUSE, _TIMED_OUT, _NO_COLUMN = 604, 606, 630, 904
_NO_OBJECT, _NO_PRIVILEGE, _OVER_QUOTA = 2003, 3001, 90073
_NO_SCOPE = 2043
"""SHOW's error for a database or schema."""
_HTTP_TOO_LARGE = errorcode.ER_HTTP_GENERAL_ERROR + 413
_TOO_LARGE = re.compile(
    "compilation memory exhausted|compilation timeout|maximum number of expressions|out of memory"
    "|max LOB size|is too large|is too long and would be truncated",
    re.IGNORECASE,
)
_CAUSES = {
    979: "an expression that is not grouped by",
    1003: "a syntax error",
    1044: "an argument of the wrong type",
    1065: "a conversion that its types do not allow",
    2028: "an ambiguous column",
    2031: "a subquery of an unsupported kind",
    2037: "a view that no longer compiles",
    2140: "an unknown function",
    100038: "a value that is not a number",
    100048: "an invalid regular expression",
}


def explain(error: Exception, name: str, config: SnowflakeConfig, statement: Statement) -> SourceError:
    number = getattr(error, "errno", None)
    if number == _HTTP_TOO_LARGE or _TOO_LARGE.search(getattr(error, "raw_msg", None) or ""):
        reason = f"Snowflake finds {statement.template} too large or too complex (error {number})."
        return TooLarge(reason, "Plan fewer properties, or audit a view with fewer columns.")
    # The connector's timer cancels a statement with the same number as a person does.
    if number == _TIMED_OUT or (number == _CANCELLED and "due to a timeout" in str(error)):
        remedy = f"Use a larger virtual warehouse, or raise warehouses.{name}.timeout."
        return TooSlow(timed_out(name, config.timeout).reason, remedy)
    if number == _CANCELLED:
        return SourceError(f"{statement.template} was cancelled in Snowflake.", "Run again.")
    if isinstance(error, TimeoutError):
        return timed_out(name, config.timeout)
    if not isinstance(error, errors.ProgrammingError):
        return _unavailable(name)
    named = _name_in(error, statement)
    if number == _NO_WAREHOUSE:
        return no_warehouse(name)
    if number == _OVER_QUOTA:
        remedy = "Raise its quota, or wait until it resets."
        return SourceError(f"A resource monitor has suspended the virtual warehouse of {name}.", remedy)
    if number == _NO_SCOPE:
        reason = f"A database or schema of {name} does not exist, or the audit's role may not use it."
        return SourceError(reason, "Check its name, and grant USAGE on it.")
    if number in (_NO_OBJECT, _NO_PRIVILEGE):
        return SourceError(
            f"{named or 'A table'} does not exist, or the audit's role may not read it.",
            "Grant USAGE on its database and schema, and SELECT on the table.",
        )
    if number == _NO_COLUMN and named:
        cause = f"Snowflake finds no column {named} for {statement.template}."
        return SourceError(cause, "Check that it is the right table.")
    cause = f" for {_CAUSES[number]}" if number in _CAUSES else ""
    return SourceError(
        f"Snowflake refused {statement.template}{cause} (error {number}).",
        f"Its own message is in the query history, under {error.sfqid or config.query_tag}.",
    )


def explain_sign_in(error: Exception, name: str, config: SnowflakeConfig) -> SourceError:
    if config.connection and "Invalid connection_name" in str(error):
        remedy = "Add it there, or set SNOWFLAKE_HOME to the folder of that file."
        return SourceError(f"Snowflake's connections.toml has no connection {config.connection}.", remedy)
    if isinstance(error, TimeoutError | ConnectionError | errors.OperationalError):
        return _unavailable(name)
    number = f" (error {error.errno})" if isinstance(error, errors.Error) else ""
    reason = f"Signing in to the warehouse {name} failed{number}."
    if config.private_key or config.private_key_file:
        return SourceError(reason, "Check its account, user and role, and the user's RSA_PUBLIC_KEY.")
    return SourceError(
        reason,
        "Snowflake has withdrawn sign-in by password alone, so give the user a key pair and set"
        f" warehouses.{name}.private_key_file. With a key or a token, check the account, user and role.",
    )


def no_warehouse(name: str) -> SourceError:
    remedy = f"Set warehouses.{name}.warehouse, and grant the audit's role USAGE on it."
    return SourceError(f"The connection {name} has no virtual warehouse that it may use.", remedy)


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

"""Puts a user's own Dagster asset or op behind an output's gate."""

import inspect
from collections.abc import Callable, Iterator
from functools import wraps
from pathlib import Path
from typing import Any, TypeVar, cast

import dagster as dg

from audit_pipeline.orchestration.publication.invocation import Invocation
from audit_pipeline.outputs.records import Delivery, Verdict
from audit_pipeline.project.project import Project

F = TypeVar("F", bound=Callable[..., Any])


def send_through_gate(output: str, config: str | Path, send: Callable[[], object]) -> bool:
    """Calls `send` if the output's gate is open and this step has not sent its latest build.

    Call it inside an asset or an op. It returns False when the build had been sent before, and
    raises `dagster.Failure` when the gate is closed.
    """
    if inspect.iscoroutinefunction(send) or inspect.isgeneratorfunction(send):
        raise TypeError("`send` must have done its work when it returns: it cannot be async or a generator.")

    def deliver(project: Project, verdict: Verdict) -> Delivery:
        send()
        return Delivery("sent")

    context = dg.OpExecutionContext.get()
    result = Invocation(Path(config).absolute()).send(context, output, deliver, _sender(context))
    return result.send is not None


def _sender(context: dg.OpExecutionContext) -> str:
    """Two assets behind one gate must both send, and so must two partitions of one."""
    parts = [str(context.op_handle), context.get_mapping_key()]
    is_partitioned = context.has_partition_key or context.has_partition_key_range
    if is_partitioned and (not context.has_assets_def or context.assets_def.partitions_def):
        parts += context.partition_key_range
    return " ".join(filter(None, parts))


def gated(output: str, config: str | Path) -> Callable[[F], F]:
    """Runs the whole function through `send_through_gate`. Write it below `@asset`, `@multi_asset` or `@op`.

    When the build had been sent before, the function is skipped, and returns or yields nothing.
    """
    path = Path(config).absolute()

    def decorate(function: F) -> F:
        if not inspect.isfunction(function):
            raise TypeError("Write @gated below Dagster's decorator, directly above the function.")
        if inspect.iscoroutinefunction(function) or inspect.isasyncgenfunction(function):
            raise TypeError("@gated cannot wrap an async function.")

        @wraps(function)
        def returning(*args: Any, **kwargs: Any) -> Any:
            results = []
            send_through_gate(output, path, lambda: results.append(function(*args, **kwargs)))
            return results[0] if results else None

        @wraps(function)
        def yielding(*args: Any, **kwargs: Any) -> Iterator[Any]:
            events: list[Any] = []
            send_through_gate(output, path, lambda: events.extend(function(*args, **kwargs)))
            yield from events

        return cast(F, yielding if inspect.isgeneratorfunction(function) else returning)

    return decorate

"""Runs a user's build or sync command. Its arguments and its output can hold secrets, so neither is kept."""

import os
import signal
import subprocess
import sys
from collections.abc import Mapping
from contextlib import ExitStack
from dataclasses import dataclass
from pathlib import Path
from typing import IO

from audit_pipeline.outputs import watchdog
from audit_pipeline.project.config.steps import StepConfig
from audit_pipeline.wording import length


@dataclass(frozen=True)
class CommandExit:
    error: str = ""
    """What went wrong, as a clause. Empty on success."""
    was_killed: bool = False
    """By a signal or its timeout, so how far it got is unknown."""


def run_command(step: StepConfig, folder: Path, variables: Mapping[str, str]) -> CommandExit:
    program = f"`{Path(step.command[0]).name}`"
    with ExitStack() as stack:
        try:
            output = _output(step, stack)
        except OSError as error:
            cause = f"{step.log} cannot be written: {error.strerror}"
            return CommandExit(f"{program} was not started, because {cause}")
        try:
            watch = _start_watchdog(stack)
            process = subprocess.Popen(
                step.command,
                cwd=folder,
                env={**os.environ, **variables},
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
                start_new_session=True,
            )
        except OSError as error:
            return CommandExit(f"{program} could not be started: {error.strerror}")
        stack.callback(_stop, process)
        watch.write(str(process.pid).encode())
        try:
            status = process.wait(step.timeout.total_seconds())
        except subprocess.TimeoutExpired:
            return CommandExit(
                f"{program} was stopped at its timeout of {length(step.timeout)}", was_killed=True
            )
    if number := _signal_of(status):
        return CommandExit(f"{program} was killed by signal {number}", was_killed=True)
    hint = f"its output is in {step.log}" if step.log else "set `log` to keep its output"
    return CommandExit(f"{program} exited with status {status} ({hint})" if status else "")


def _output(step: StepConfig, stack: ExitStack) -> IO[bytes] | int:
    if step.log:
        step.log.parent.mkdir(parents=True, exist_ok=True)
        return stack.enter_context(step.log.open("ab"))
    # Shown on a terminal only: any other stream may be kept in a log.
    return sys.stderr.fileno() if sys.stderr.isatty() else subprocess.DEVNULL


def _start_watchdog(stack: ExitStack) -> IO[bytes]:
    """Returns the pipe to write the command's ID to. In its own session, no signal for us reaches it."""
    process = subprocess.Popen(
        [sys.executable, "-I", "-S", watchdog.__file__],
        bufsize=0,
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=subprocess.DEVNULL,
        start_new_session=True,
    )
    stack.enter_context(process)
    stack.callback(process.kill)
    assert process.stdin
    return process.stdin


def _signal_of(status: int) -> int:
    """The signal that killed a command, or 0. A wrapper such as a shell exits with 128 more than it."""
    if status < 0:
        return -status
    return status - 128 if 128 < status < 128 + signal.NSIG else 0


def _stop(process: "subprocess.Popen[bytes]") -> None:
    """Its children too: one that lived on could still be uploading."""
    if (status := process.poll()) is None or _signal_of(status):
        watchdog.kill_session(process.pid)
        process.wait()

"""Kills a command that would outlive the pipeline. It runs as a script, so it imports nothing of ours.

Its input is a pipe that only the pipeline writes to. The system closes that however the pipeline
ends, even by `kill -9`.
"""

import os
import signal
import sys
from contextlib import suppress
from pathlib import Path


def kill_session(leader: int) -> None:
    """A wrapper such as `timeout` starts a process group of its own, which /proc shows on Linux."""
    # The leader's group first: a script that saw its child die would go on to its next step.
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(leader, signal.SIGKILL)
    for pid in sorted(int(path.name) for path in Path("/proc").glob("[0-9]*")):
        with suppress(ProcessLookupError, PermissionError):
            if os.getsid(pid) == leader:
                os.killpg(os.getpgid(pid), signal.SIGKILL)


if __name__ == "__main__" and (command_id := sys.stdin.read()):
    kill_session(int(command_id))

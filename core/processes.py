"""Child processes that never outlive their supervisor."""

import os
import signal
import subprocess
import sys
import threading
from collections.abc import Mapping, Sequence
from contextlib import suppress


class Child:
    """A Python module run in a process group of its own, so that Ctrl-C reaches only the supervisor."""

    def __init__(self, arguments: Sequence[str], environment: Mapping[str, str]) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", *arguments],
            env={**os.environ, **environment},
            stdin=subprocess.PIPE,
            stdout=subprocess.DEVNULL,  # Celery's banners; logs go to standard error
            process_group=0,  # not a session: Linux compares niceness only within one
        )

    @property
    def alive(self) -> bool:
        return self.process.poll() is None

    def end(self, grace: float) -> None:
        """Ask the child to stop, then kill whatever is left of its group."""
        self.process.terminate()
        with suppress(subprocess.TimeoutExpired):
            self.process.wait(grace)
        with suppress(ProcessLookupError):
            os.killpg(self.process.pid, signal.SIGKILL)
        self.process.communicate()


def die_with_supervisor() -> None:
    """For a `Child` to call. Its standard input is a pipe from the supervisor, which closes however that ends."""

    def wait() -> None:
        os.read(sys.stdin.fileno(), 1)
        os.killpg(0, signal.SIGKILL)

    threading.Thread(target=wait, daemon=True).start()

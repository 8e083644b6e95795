"""The daemon's threads: each repeats one job until told to stop, and outlasts any error in it."""

import logging
import threading
from abc import ABC, abstractmethod

from ..core.errors import FoliolineError
from ..store.database import OUTAGES

log = logging.getLogger(__name__)

PAUSE_AFTER_ERROR_SECONDS = 2


class Service(threading.Thread, ABC):
    def __init__(self, name: str) -> None:
        super().__init__(name=name, daemon=True)  # a thread stuck on a dead share must not block the exit
        self.woken = threading.Event()
        self._stopping = False

    @abstractmethod
    def turn(self) -> float:
        """Do the job once, and return the seconds until the next turn."""

    def close(self) -> None:
        """Let go of whatever the turns opened."""

    def stop(self) -> None:
        self._stopping = True
        self.woken.set()

    def run(self) -> None:
        trouble = None
        while not self._stopping:
            try:
                pause = self.turn()
                if trouble:
                    log.info("Working again.", extra={"service": self.name})
                trouble = None
            except Exception as error:
                pause = PAUSE_AFTER_ERROR_SECONDS
                if trouble is not type(error):  # an outage is logged once
                    known = isinstance(error, (FoliolineError, OSError, *OUTAGES))
                    cause = getattr(error, "orig", error)
                    log.error("%s", cause, extra={"service": self.name}, exc_info=not known)
                trouble = type(error)
            self.woken.wait(pause)
            self.woken.clear()
        try:
            self.close()
        except OUTAGES as error:
            log.warning("Could not sign off: %s", error.orig, extra={"service": self.name})

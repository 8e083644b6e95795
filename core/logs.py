"""Logs on standard error: readable on a terminal, JSON elsewhere.

Modules log through the standard library, with fields in `extra`. structlog only formats, and is imported at the
first record, since most commands never log.
"""

import logging
import os
import sys
from functools import cache


@cache
def _formatter() -> logging.Formatter:
    import structlog

    terminal = sys.stderr.isatty()
    last: list[structlog.typing.Processor] = (
        [structlog.dev.ConsoleRenderer(exception_formatter=structlog.dev.plain_traceback)]
        if terminal
        else [structlog.processors.format_exc_info, structlog.processors.JSONRenderer()]
    )
    return structlog.stdlib.ProcessorFormatter(
        foreign_pre_chain=[
            structlog.stdlib.ExtraAdder(),
            structlog.stdlib.add_log_level,
            structlog.processors.TimeStamper(fmt="%H:%M:%S" if terminal else "iso", utc=not terminal),
        ],
        processors=[structlog.stdlib.ProcessorFormatter.remove_processors_meta, *last],
    )


class _Deferred(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        return _formatter().format(record)


def start_logging() -> None:
    handler = logging.StreamHandler()
    handler.setFormatter(_Deferred())
    logging.basicConfig(level=logging.WARNING, handlers=[handler], force=True)
    level = os.environ.get("FOLIOLINE_LOG_LEVEL", "").upper()
    logging.getLogger("folioline").setLevel(logging.getLevelNamesMapping().get(level, logging.INFO))

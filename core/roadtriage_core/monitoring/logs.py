"""One JSON object for each line of the log."""

import logging
import threading

from cachetools import TTLCache
from pythonjsonlogger.json import JsonFormatter

REPEAT_S = 10


def log_as_json(service: str, level: str) -> None:
    handler = logging.StreamHandler()
    names = {"levelname": "level", "name": "logger", "exc_info": "traceback", "timestamp": "time"}
    handler.setFormatter(
        JsonFormatter(
            "%(levelname)s %(name)s %(message)s",
            rename_fields=names,
            static_fields={"service": service},
            timestamp=True,
        )
    )
    handler.addFilter(_QuietRepeats())
    logging.basicConfig(handlers=[handler], level=logging.WARNING, force=True)
    logging.captureWarnings(True)
    for package in ("roadtriage_core", "roadtriage_cli"):
        logging.getLogger(package).setLevel(level.upper())


class _QuietRepeats(logging.Filter):
    """In an outage every thread has the same warning several times a second."""

    def __init__(self) -> None:
        super().__init__()
        self._recent: TTLCache[str, bool] = TTLCache(100, REPEAT_S)
        self._lock = threading.Lock()

    def filter(self, record: logging.LogRecord) -> bool:
        if record.levelno != logging.WARNING:
            return True
        with self._lock:
            if (text := record.getMessage()) in self._recent:
                return False
            self._recent[text] = True
        return True

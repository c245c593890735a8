"""Log lines as JSON objects that hold no secrets."""

import json
import logging
import os
import re
import threading
from collections.abc import Iterable
from datetime import UTC, datetime

from core.outages import outage_behind

HIDDEN = "[hidden]"
# Every token and key of ours ends in a long run of letters and digits, and no word or id does.
_OUR_TOKEN = re.compile(r"[A-Za-z0-9]{26,}")
_SECRET_VARIABLE = re.compile("KEY|SECRET|TOKEN|PASSWORD|DATABASE_URL|EMAIL_URL|EVENHAND_STORAGE")
# Anything shorter is a stand-in, such as "ollama", and hiding it would garble messages.
_SECRET_CHARACTERS = 8


class JsonFormatter(logging.Formatter):
    def __init__(self, secrets: Iterable[str] = ()) -> None:
        """Hides `secrets`, and the value of every variable that is named like one."""
        super().__init__()
        named = [value.strip() for name, value in os.environ.items() if _SECRET_VARIABLE.search(name)]
        long_enough = {one for one in (*secrets, *named) if len(one) >= _SECRET_CHARACTERS}
        self._secrets = sorted(long_enough, key=len, reverse=True)

    def format(self, record: logging.LogRecord) -> str:
        entry = {
            "time": datetime.fromtimestamp(record.created, UTC).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            "message": record.getMessage(),
        }
        if record.exc_info:
            # An outage fails every request alike, and where in the code says nothing.
            if outage := outage_behind(record.exc_info[1]):
                entry["cause"] = outage.cause
            else:
                entry["exception"] = self.formatException(record.exc_info)
        return json.dumps({name: self._hide(text) for name, text in entry.items()})

    def _hide(self, text: str) -> str:
        for secret in self._secrets:
            text = text.replace(secret, HIDDEN)
        return _OUR_TOKEN.sub(HIDDEN, text)


def log_everything() -> None:
    """Send through the log what Python would print as it is: warnings, and faults in threads."""
    logging.captureWarnings(True)
    threading.excepthook = lambda failed: logging.getLogger(__name__).error(
        "A thread failed", exc_info=failed.exc_value
    )

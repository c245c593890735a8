"""Asides and progress on standard error: a bar in a terminal or a notebook, and a few lines in a log."""

import sys
import time

BAR_SECONDS = 0.25
LINE_SECONDS = 10
WIDTH = 24


def say(message: str) -> None:
    print(message, file=sys.stderr, flush=True)


class Progress:
    def __init__(self) -> None:
        self._is_bar = sys.stderr.isatty() or "ipykernel" in sys.modules
        self._shown_at, self._width = time.monotonic(), 0

    def show(self, done: int, total: int, words: str) -> None:
        if time.monotonic() - self._shown_at < (BAR_SECONDS if self._is_bar else LINE_SECONDS):
            return
        self._shown_at = time.monotonic()
        if self._is_bar:
            self._draw(f"[{'#' * (WIDTH * done // max(total, 1)):<{WIDTH}}] {words}")
        else:
            say(words)

    def clear(self) -> None:
        if self._width:
            self._draw("")

    def _draw(self, line: str) -> None:
        print(f"\r{line:<{self._width}}", end="" if line else "\r", file=sys.stderr, flush=True)
        self._width = len(line)

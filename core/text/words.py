"""The few fixed words that are set among users' text. A reviewer's page has them translated."""

from collections.abc import Callable
from contextvars import ContextVar
from html import escape

translator: ContextVar[Callable[[str], str]] = ContextVar("translator", default=str)


def say(words: str) -> str:
    """As HTML."""
    return escape(translator.get()(words))

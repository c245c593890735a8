"""The library's one error."""

from typing import Any


class Error(Exception):
    """A refusal or a fault, with a message that names the cause."""

    def __init__(self, detail: str, status: int | None = None, problem: dict[str, Any] | None = None) -> None:
        super().__init__(detail)
        self.status = status
        """As HTTP numbers it, with or without a server: 400 is bad input, and 404 an unknown study."""
        self.problem = problem or {}
        """A server's problem document."""
        self.detail: str = self.problem.get("detail", detail)


def describe(error: BaseException) -> str:
    return f"{type(error).__name__}: {error}".removesuffix(": ")

"""Reads an error from any provider: its cause, and whether to try again, give up or stop the run."""

import re
import time
from dataclasses import dataclass
from email.utils import mktime_tz, parsedate_tz
from typing import Any

from core import limits
from core.values import as_text, dig, list_at
from evaluations.providers.calls import Cause
from evaluations.providers.protocol import CHAT, SCHEMA, Answer, Post, Server, text_at

_NO_MONEY_CODE = re.compile(
    "insufficient_quota|credit_balance_exhausted|billing_not_active|billing_hard_limit"
    "|spend_limit_(exceeded|reached)|organization_usage_limit_exceeded|PerDay"
)
_NO_MONEY_WORDS = re.compile(
    r"credits? (are|is) depleted|credit balance is too low|reached your specified.{0,20} usage limits", re.I
)
_BAD_KEY = re.compile("API_KEY_INVALID|invalid_api_key|authentication_error")
_NAMES_OF = {
    SCHEMA: r"response.?format|schema|output_config|structured.output|grammar|response.?mime|json mode",
    CHAT: r"v1/responses|Responses API|not a chat model|chatCompletion operation",
}
_REFUSED = re.compile("content_filter|invalid_prompt|content_policy_violation|refusal")
# OpenRouter does not say which.
NO_HOST_TAKES = re.compile("No endpoints found that (can handle|support)", re.I)
_SECONDS = re.compile(r"\s*(\d+(?:\.\d+)?)s?\s*")


@dataclass
class Failure(Exception):
    cause: Cause
    message: str
    status: int | None = None
    retry: bool = False
    wait_seconds: float | None = None
    fatal: bool = False
    unreachable: bool = False
    """No connection was made, so nothing was sent."""

    @property
    def is_lost(self) -> bool:
        """Whether the request was sent, and no whole answer came."""
        return self.cause in ("connection", "timeout") and not self.unreachable


def too_large() -> Failure:
    return Failure("bad_reply", f"The reply is over the limit of {limits.REPLY_BYTES // limits.MIB} MiB.")


def find_failure(server: Server, answer: Answer, document: Any) -> Failure | None:
    """A model's 200 can be a failure too. An app's error is its answer, with a cost and evidence."""
    error = dig(document, "error") or dig(document, "choices", 0, "error") or dig(document, 0, "error")
    status = answer.status
    if 200 <= status < 300:
        if server.provider == "app" or not (error or dig(document, "choices", 0, "finish_reason") == "error"):
            return None
        code = dig(error, "code")
        status = int(code) if isinstance(code, int | str) and re.fullmatch("[45][0-9]{2}", str(code)) else 502
    said = text_at(error, "message") or text_at(error) or text_at(document, "message")
    # OpenRouter says only that its provider failed, and passes the cause on beside that.
    said = " ".join(filter(None, [said, as_text(dig(error, "metadata", "raw") or "")]))
    if NO_HOST_TAKES.search(said):
        said = f"No host of this model takes all of the parameters that were sent. {said}"
    said = said or answer.content.decode(errors="replace").strip()
    failure = _classify(
        server, status, error, f"HTTP {status}: {said}" if said else f"HTTP {status}.", answer
    )
    failure.status = status
    failure.retry &= answer.headers.get("x-should-retry") != "false"
    return failure


def _classify(server: Server, status: int, error: Any, said: str, answer: Answer) -> Failure:
    codes, wait = _codes(error), _wait_seconds(answer, error)
    if 300 <= status < 400:
        return Failure(
            "rejected", f"HTTP {status}: a redirect, which is never followed. Set the final address."
        )
    flagged = status == 403 and (
        dig(error, "metadata", "flagged_input") or dig(error, "metadata", "patterns")
    )
    if flagged or _REFUSED.search(codes):
        return Failure("refused", f"The prompt was filtered. {said}")
    if said.startswith("HTTP 429: Request too large"):
        return Failure("rejected", f"This one request is over the rate limit, so waiting cannot help. {said}")
    if status in (401, 403) or _BAD_KEY.search(codes):
        check = f"Check the API key in {server.key_variable}" if server.key_variable else "It needs a key"
        return Failure("rejected", f"Access was refused. {check}. {said}", fatal=True)
    busy = status == 402 and server.provider == "openrouter" and wait is not None
    if not busy and (status == 402 or _NO_MONEY_CODE.search(codes) or _NO_MONEY_WORDS.search(said)):
        return Failure("rejected", f"The account is out of credit or quota. {said}", fatal=True)
    if "exceed_context_size_error" in codes or status not in (402, 408, 409, 429, *range(500, 600)):
        return Failure("rejected", said)
    cause: Cause = "rate_limit" if status in (402, 429) else "server_error"
    said = f"The rate limit was reached. {said}" if cause == "rate_limit" else said
    if wait is not None and wait > limits.RETRY_AFTER_SECONDS:
        return Failure(cause, f"{said} (It asks for a wait of {wait:,.0f} seconds, which is too long.)")
    return Failure(cause, said, retry=True, wait_seconds=wait)


def _codes(error: Any) -> str:
    """Only codes, as a message may quote the prompt."""
    details = list_at(error, "details")
    codes = [text_at(error, "type"), text_at(error, "code"), text_at(error, "details", "error_code")]
    codes += [text_at(error, "metadata", "error_type")]
    codes += [text_at(detail, "reason") for detail in details]
    codes += [text_at(one, "quotaId") for detail in details for one in list_at(detail, "violations")]
    return " ".join(filter(None, codes))


def _wait_seconds(answer: Answer, error: Any) -> float | None:
    if match := _SECONDS.fullmatch(answer.headers.get("retry-after-ms", "")):
        return float(match[1]) / 1000
    after = answer.headers.get("retry-after", "")
    for hint in (after, *(text_at(detail, "retryDelay") for detail in list_at(error, "details"))):
        if match := _SECONDS.fullmatch(hint or ""):
            return float(match[1])
    try:
        return max(0, mktime_tz(date) - time.time()) if (date := parsedate_tz(after)) else None
    except (ValueError, OverflowError):
        return None


def refused_setting(failure: Failure, post: Post) -> str | None:
    """The optional setting that the error names first. Some servers call this their own fault."""
    if failure.fatal or failure.status not in (400, 404, 422, 500, 501):
        return None
    if NO_HOST_TAKES.search(failure.message):
        return next(reversed(post.optional), None)
    if re.search(r"tokens\W{0,3}(is too|must be (at most|less))", failure.message):
        # The value is refused, and not the name. Without the name there might be no limit at all.
        return None
    found = {name: re.search(_NAMES_OF.get(name, name), failure.message, re.I) for name in post.optional}
    starts = {name: match.start() for name, match in found.items() if match}
    return min(starts, key=starts.__getitem__, default=None)

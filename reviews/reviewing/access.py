"""From a token to its link, and whether that link still works."""

from datetime import UTC, datetime, timedelta
from functools import lru_cache
from typing import Literal, NamedTuple

from django.utils import timezone

from core.db import fetch, on_sqlite
from core.errors import NotFound
from core.tokens import make_token, read_token
from reviews.reviewing.round_contents import load_contents
from teams.throttle import read_link_token

# The vote that completes a fixed round may be a slip, and someone else may be in the middle of a pair.
GRACE = timedelta(minutes=10)

Standing = Literal["open", "complete", "answered", "budget", "closed", "expired", "revoked"]

_STANDINGS: dict[str, Standing] = {
    "complete": "complete",
    "preferred": "answered",
    "equal": "answered",
    "budget": "budget",
    "early": "closed",
    "deadline": "expired",
}
_PURPOSE = "reviewer link"
_LINK = """
    SELECT l.id, l.round_id, l.kind, l.name, l.released, l.revoked_at,
        r.closed_as, r.closed_at, r.quota_version
    FROM reviews_link l JOIN reviews_round r ON r.id = l.round_id WHERE l.id = %s
"""
_LOCK = """
    SELECT 1 FROM reviews_round WHERE id = (SELECT round_id FROM reviews_link WHERE id = %s) FOR NO KEY UPDATE
"""


class Access(NamedTuple):
    """A link, with the parts of its round that can change."""

    link_id: str
    round_id: str
    kind: str
    name: str
    released: int | None
    revoked_at: datetime | None
    closed_as: str | None
    closed_at: datetime | None
    quota_version: int

    def standing(self) -> Standing:
        if self.revoked_at:
            return "revoked"
        if self.closed_as:
            return _STANDINGS[self.closed_as]
        return "expired" if self._is_past_deadline() else "open"

    def takes_answers(self) -> bool:
        if self.standing() == "complete" and self.closed_at:
            return (
                timezone.now() < self.closed_at.replace(tzinfo=UTC) + GRACE and not self._is_past_deadline()
            )
        return self.standing() == "open"

    def _is_past_deadline(self) -> bool:
        return load_contents(self.round_id).brief.deadline <= timezone.now()


def link_token(link_id: str) -> str:
    return make_token(_PURPOSE, link_id.removeprefix("ln_"))


def check_token(token: str, address: str) -> str:
    """A token's link id."""
    return f"ln_{read_link_token(_PURPOSE, token, address)}"


def own_language(token: str) -> str | None:
    """Of a link's reviewer. Whether the token is any good is for `check_token` to say."""
    id = read_token(_PURPOSE, token)
    return id and _language_of(f"ln_{id}")


@lru_cache(maxsize=4096)
def _language_of(link_id: str) -> str | None:
    return next((row[0] for row in fetch("SELECT language FROM reviews_link WHERE id = %s", [link_id])), None)


def load_access(link_id: str, *, lock: bool = False) -> Access:
    """With `lock`, hold the link's round until the transaction ends."""
    if lock and not on_sqlite():
        fetch(_LOCK, [link_id])
    rows = fetch(_LINK, [link_id])
    if not rows:
        raise NotFound("This link is not valid.")
    return Access(*rows[0])

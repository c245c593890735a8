"""Mail goes to reviewers only when it is asked for. No answer holds an address."""

from pydantic import Field

from api.endpoint import Call, get, post
from api.lookups import TeamRound
from api.paging import Page, Paging, page_of
from core.schema import Input
from reviews import mailing
from reviews.mailing import Contact, Mailing, MailRequest

ORDER = 41


class Address(Input):
    email: str | None = Field(description="Null removes it.")


@post("rounds/{round_id}/invite", repeatable=True, example={"reviewers": ["Reviewer 1"]})
def invite_reviewers(call: Call, round: TeamRound, body: MailRequest) -> Mailing:
    """Invite reviewers.

    Mails each their own link, unless they have had it. The answer says what became of each. It is a 409 if
    mail is not set up, or if the links work on the server's machine only.
    """
    return mailing.mail_reviewers(round=round, kind="invitation", request=body, actor=call.actor)


@post("rounds/{round_id}/remind", repeatable=True, example={"reviewers": ["Reviewer 1"]})
def remind_reviewers(call: Call, round: TeamRound, body: MailRequest) -> Mailing:
    """Remind reviewers.

    Mails those who have not finished, unless they have stopped reminders or had one lately.
    """
    return mailing.mail_reviewers(round=round, kind="reminder", request=body, actor=call.actor)


@get("rounds/{round_id}/reviewers")
def list_reviewers(call: Call, round: TeamRound, query: Paging) -> Page[Contact]:
    """List reviewers.

    For each personal link: who was invited, has started or has finished, and what failed to send.
    """
    return page_of(call, query, mailing.personal_links(round), mailing.contacts)


@post("rounds/{round_id}/links/{link_id}/address", repeatable=True, example={"email": "one@example.org"})
def set_reviewer_address(call: Call, round: TeamRound, link_id: str, body: Address) -> Contact:
    """Set a reviewer's address.

    It sends nothing. The next invitation goes to the new address.
    """
    link = mailing.set_address(round=round, reviewer=link_id, email=body.email, actor=call.actor)
    return mailing.contacts([link])[0]

"""Where `push` stores a report when it is given no server: this machine's data folder."""

from evenhand.cli.local import open_team
from reports.records.format import FrozenReport
from reports.records.links import describe_record
from reports.records.publishing import publish
from reports.records.pushes import push_url, store_push
from teams.audit import OPERATOR


class Here:
    def __init__(self, team: str | None) -> None:
        self._team = open_team(team)

    def push(self, report: FrozenReport, study: str | None) -> str:
        """Returns the address of its page."""
        self._push = store_push(team=self._team, report=report, actor=OPERATOR, study_name=study)
        return push_url(self._push)

    def publish(self, *, show_receipts: bool) -> tuple[str, str]:
        """Returns the addresses of the record's page and of its signed file."""
        push = self._push
        record = publish(study=push.study, actor=OPERATOR, show_receipts=show_receipts, push=push)
        info = describe_record(record)
        return info.url, info.envelope_url

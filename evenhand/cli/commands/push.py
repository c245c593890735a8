import secrets
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryFile
from typing import Any

import click

from core.caveats import Blocked, Caveat
from core.errors import EvenhandError
from evaluations.readers.rows import open_source
from evenhand.cli.asides import say
from evenhand.library.errors import Error
from reports.records.evidence import evidence_of, work_out
from reports.records.format import FrozenReport
from reports.records.push_format import read_report
from reports.records.recomputing import recompute
from reports.records.redaction import redact

EXIT_BLOCKED = 1


class Remote:
    def __init__(self, url: str, key: str) -> None:
        from evenhand.library.client import Client  # httpx is slow, and of no use to a local push.

        with _as_refusal():
            self._client = Client(url, key)

    def push(self, report: FrozenReport, study: str | None) -> str:
        with TemporaryFile() as file:
            file.writelines(report.json_pieces(report.cases))
            file.flush()
            files = {"file": ("report.json", file, "application/json")}
            self._push = self._post("pushes", files=files, data={"study": study} if study else {})
        return str(self._push["url"])

    def publish(self, *, show_receipts: bool) -> tuple[str, str]:
        body = {"push": self._push["id"], "show_receipts": show_receipts}
        record = self._post(f"studies/{self._push['study_id']}/records", json=body)
        return (record["url"], record["envelope_url"])

    def _post(self, path: str, **body: Any) -> Any:
        with _as_refusal():
            return self._client.post(path, **body)


@contextmanager
def _as_refusal() -> Iterator[None]:
    try:
        yield
    except Error as error:
        if caveats := error.problem.get("caveats"):
            raise Blocked([Caveat.model_validate(one) for one in caveats]) from None
        raise EvenhandError(str(error)) from None


def push(
    report: Path,
    server: str | None,
    key: str | None,
    study: str | None,
    no_receipts: bool,
    proof_link: bool,
    show_receipts: bool,
    team: str | None,
) -> int:
    if not (server and key):  # Only then is Django needed.
        from evenhand.startup import start

        start()
        from evenhand.cli.local import say_if_loopback
        from evenhand.cli.pushing import Here

        target: Here | Remote = Here(team)
    else:
        target = Remote(server, key)
    page = target.push(_evidence(report, receipts=not no_receipts), study)
    say(f"Stored {report.name}" + (", without receipts." if no_receipts else "."))
    if not proof_link:
        click.echo(page)
        return 0
    try:
        url, envelope_url = target.publish(show_receipts=show_receipts)
    except Blocked as refusal:
        say(f"{refusal}\nThe report is at {page}")
        return EXIT_BLOCKED
    click.echo(url)
    say(f"The signed file: {envelope_url}")
    if not server:
        say_if_loopback()
    return 0


def _evidence(path: Path, *, receipts: bool) -> FrozenReport:
    with open_source(path) as source:
        report = recompute(read_report(source), file=source.name)
    if receipts:
        return report
    # The salt is thrown away, so not even the server can test a guess at the text.
    evidence = redact(evidence_of(report), secrets.token_bytes(32))
    del report  # Its votes take as much room as the copies.
    return work_out(evidence)

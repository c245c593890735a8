from contextlib import ExitStack
from pathlib import Path

import click

from core.errors import BadInput
from core.figures import count
from core.files import whole_file
from evaluations.readers.rows import open_source
from evenhand.cli.asides import say
from reviews.rounds import find_round
from reviews.workbook.collecting import collect_workbooks
from reviews.workbook.making import deal_workbook, describe, find_or_join
from reviews.workbook.writing import workbook_bytes
from teams.audit import OPERATOR
from teams.models import Team


def sheet(round_id: str, reviewer: str, out: Path, pairs: int | None, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    with whole_file(out) as file:
        contents = deal_workbook(link=find_or_join(round, reviewer), most=pairs, actor=OPERATOR)
        file.write(workbook_bytes(contents))
    say(f"Wrote {count(len(contents.rows), 'pair')} for {contents.link.name} to {out}.")
    for note in describe(contents).notes:
        say(note)
    say(f"Take it back before the round ends: evenhand round collect {round.id} FILE")


def collect(round_id: str, files: tuple[Path, ...], overrule: bool, team: Team) -> None:
    round = find_round(team=team, round_id=round_id)
    with ExitStack() as stack:
        sources = [stack.enter_context(open_source(path)) for path in files]
        collected = collect_workbooks(round=round, sources=sources, overrule=overrule, actor=OPERATOR)
    for problem in (*collected.remarks, *collected.refused):
        say(str(problem))
    click.echo(collected.sentence)
    if collected.refused:
        raise BadInput(f"Refused {count(len(collected.refused), 'row')}. Collecting again repeats no vote.")

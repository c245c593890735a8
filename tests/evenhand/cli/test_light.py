"""What a command must not import, since every run of it would wait for that."""

import pytest

HEAVY = ["numpy", "httpx", "aiohttp", "rich", "rest_framework", "cryptography", "markdown_it", "PIL", "regex"]
NOT_FOR_A_TABLE = [
    "evaluations.judging.prompts",
    "evaluations.providers.gateway",
    "evaluations.readers.tools.export",
    "evaluations.readers.tools.inspect_archive",
    "evenhand.urls",
]


@pytest.mark.sqlite
@pytest.mark.parametrize(
    ("command", "needed", "unwanted"),
    [
        (["--help"], "click", ["django", "pydantic_core"]),
        (["key", "list"], "django", ["evaluations.readers", "reviews.questions", "reports.decisions"]),
        (["eval", "rows.csv", "--metric=exact", "--metric=token_f1"], "pydantic", NOT_FOR_A_TABLE),
    ],
)
def test_a_command_imports_nothing_that_it_has_no_use_for(cli, command, needed, unwanted):
    (cli.folder / "rows.csv").write_text("input,reference,candidate,output\nq,a,one,a\nq,a,two,b\n")
    log = cli(*command, env={"PYTHONPROFILEIMPORTTIME": "1"}).stderr
    imported = {line.rpartition("|")[2].strip() for line in log.splitlines()}
    assert needed in imported
    assert imported.isdisjoint(HEAVY + unwanted), imported.intersection(HEAVY + unwanted)

"""A client that openapi-python-client makes from the document, against a server on loopback."""

import importlib
import json
import os
import shutil
import subprocess
import sys
from io import BytesIO
from pathlib import Path
from typing import Literal, get_args, get_type_hints

from api import openapi
from api.endpoint import Endpoint
from api.routes import all_endpoints
from core.schema import AlsoText, Input, Result
from evaluations.models import Evaluation, Study
from evaluations.runs.running import run_evaluation
from evaluations.runs.starting import start_evaluation
from evaluations.scoring.method import Method
from tests.support.api_client import EVERY_SCOPE, VOTES, api_for, png
from tests.support.prerequisites import unavailable
from tests.support.taught_judges import teaching_ids


def generate(document, folder):
    path = f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"
    generator = shutil.which("openapi-python-client", path=path) or unavailable("no openapi-python-client")
    (folder / "openapi.json").write_text(json.dumps(document))
    (folder / "settings.yaml").write_text("post_hooks: []")
    options = ["--path", "openapi.json", "--config", "settings.yaml", "--output-path", "generated"]
    command = [generator, "generate", *options, "--meta", "none", "--fail-on-warning"]
    run = subprocess.run(command, cwd=folder, capture_output=True, text=True)
    assert run.returncode == 0, run.stdout + run.stderr


def bodies_for(name, endpoint, call, files):
    """The arguments of a call for each kind of body that it takes."""
    if "body" not in endpoint.wants:
        return [{}]
    types = importlib.import_module("generated.types")
    hint = get_type_hints(call)["body"]
    bodies = []
    for model in (one for one in get_args(hint) or [hint] if one is not types.Unset):
        if hasattr(model, "to_multipart"):
            file_name, content = files[name]
            bodies.append(model(file=types.File(BytesIO(content), file_name)))
        else:
            bodies.append(model.from_dict(endpoint.example or {}))
    assert len(bodies) == len(endpoint.bodies)
    return [{"body": body} for body in bodies]


def test_every_operation_can_be_called_and_its_answer_read_whole(
    live_server, team, ids, provider, tmp_path, monkeypatch
):
    api, study = api_for(team, scopes=EVERY_SCOPE), f"studies/{ids['study_id']}"
    document = api.get("openapi.json").json()
    generate(document, tmp_path)
    monkeypatch.syspath_prepend(tmp_path)

    def started(**method):
        return start_evaluation(study=Study.objects.get(id=ids["study_id"]), method=Method(**method)).id

    provider()
    api.post(f"{study}/votes", {"votes": VOTES})
    judged = run_evaluation(started(metrics=["exact"], judges=[{"provider": "openai", "model": "judge"}])).id
    other_ids = {
        "get_evaluation": lambda: judged,
        "cancel_evaluation": started,
        "delete_evaluation": lambda: judged,
    }
    files = {
        "import_cases": ("cases.csv", b"id,input,small,large\n1,Capital of Peru?,Lima,Quito\n"),
        "preview_cases": ("cases.csv", b"id,input,small,large\n1,Capital of Peru?,Lima,Quito\n"),
        "import_votes": ("votes.csv", b"case,a,b,choice\n1,small,large,a\n"),
        "upload_media": ("dot.png", png()),
        "push_report": ("report.json", api.get(f"{study}/report").getvalue()),
    }
    taught = teaching_ids(api)
    endpoints = {one.function.__name__: one for one in all_endpoints()}
    operations = [one for methods in document["paths"].values() for one in methods.values()]
    assert sorted(one["operationId"] for one in operations) == sorted(endpoints)

    def turn(operation):
        name = operation["operationId"]
        early_or_late = {
            "publish_record": -1,
            "close_round": 1,
            "deal_workbook": -1,
            "remove_data": 2,
            "undo_change": 3,
            "delete_study": 1,
        }
        return ["GET", "POST", "DELETE"].index(endpoints[name].method), early_or_late.get(name, 0)

    with importlib.import_module("generated").AuthenticatedClient(live_server.url, api.key) as client:
        for operation in sorted(operations, key=turn):
            name, endpoint = operation["operationId"], endpoints[operation["operationId"]]
            module = importlib.import_module(f"generated.api.{operation['tags'][0].lower()}.{name}")
            known = ids | ({"evaluation_id": other_ids[name]()} if name in other_ids else {})
            if name == "undo_change":
                known["change_id"] = Study.objects.get(id=ids["study_id"]).changes.latest("made_at").id
            known |= taught if operation["tags"] in (["Judges"], ["Why"]) else {}
            in_path = {parameter: known[parameter] for parameter in endpoint.path_parameters}
            for body in bodies_for(name, endpoint, module.sync_detailed, files):
                answer = module.sync_detailed(client=client, **in_path, **body)
                assert answer.status_code == endpoint.status, (name, answer.content)
                read = json.dumps(answer.parsed.to_dict()).replace('+00:00"', 'Z"')
                assert json.loads(read) == json.loads(answer.content.replace(b'+00:00"', b'Z"')), name
            for unfinished in Evaluation.objects.filter(finished_at=None):
                run_evaluation(unfinished.id)


class Rule(AlsoText):
    kind: Literal["a", "b"]
    options: dict[str, int]


class RuleOutput(Result):
    """Named as `Rule` is in an answer."""


class ClashFormat(Result):
    """Named as the operation's parameter is."""


class CheckPair(Result):
    kind: Literal["c", "d"]


class Check(Result):
    pair: Literal["e", "f"]
    pair_kind: list[Literal["g", "h"]] | None
    others: tuple[Rule, RuleOutput, ClashFormat, CheckPair]


class Query(Input):
    format: Literal["i", "j"]


def test_no_choice_of_names_makes_two_schemas_one_class(tmp_path, monkeypatch):
    def clash(query: Query, body: Rule) -> Check:
        pass

    monkeypatch.setattr(openapi, "all_endpoints", lambda: [Endpoint("POST", "clash", clash, "write")])
    generate(openapi._build.__wrapped__(), tmp_path)

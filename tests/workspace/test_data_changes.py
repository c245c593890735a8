import random

import pytest

from core.errors import BadInput, Conflict
from core.schema import parse
from evaluations.dataset import candidate_names, load_cases, load_outputs
from evaluations.readers import ReadOptions, outputs_from_rows, votes_from_rows
from evaluations.runs.running import run_evaluation
from evaluations.runs.spec import Spec
from evaluations.runs.starting import start_evaluation
from evaluations.runs.study_after_import import StudyAfterImport
from evaluations.studies import create_study
from reports.build import build_report
from teams.audit import OPERATOR
from tests.support.api_client import api_for
from tests.support.explored_studies import json_lines, rows, scored, url, vote
from tests.support.reported_studies import review
from workspace.data_changes import earlier_roles, latest_change, remove_data, undo_change
from workspace.imports import import_into, preview_import


def held(study, version=None):
    study.refresh_from_db()
    at = study.id, study.dataset_version if version is None else version
    outputs = [((one.case_id, one.candidate), one.value) for _, one in load_outputs(*at)]
    assert len(outputs) == len(dict(outputs))
    return {one.id: one.reference for one in load_cases(*at)}, dict(outputs), set(candidate_names(*at))


def undo(study):
    return undo_change(study=study, change_id=latest_change(study).id, actor=OPERATOR)


@pytest.mark.parametrize("seed", range(6))
def test_any_run_of_changes_matches_a_plain_model_and_its_previews(team, seed):
    draw, study = random.Random(seed), create_study(team=team, name="study")
    states, versions = [({}, {}, set())], {}
    for _ in range(20):
        cases, outputs, names = states[-1]
        step = draw.choice(["add", "add", "replace", "remove", "undo"]) if cases and names else "add"
        if step == "undo":
            undo(study)
            states.pop()
        elif step == "remove":
            case, name = draw.choice(sorted(cases)), draw.choice(sorted(names))
            change = remove_data(study=study, cases=[case], candidates=[name], actor=OPERATOR)
            left = {key: text for key, text in outputs.items() if key[0] != case and key[1] != name}
            assert change.outputs_removed == len(outputs) - len(left)
            states.append(({id: one for id, one in cases.items() if id != case}, left, names - {name}))
        else:
            said = {id: draw.choice(["r", None]) for id in draw.sample("1234", 3)}
            given = {(id, name): draw.choice("xy") for id in said for name in draw.sample("abc", 2)}
            batch = outputs_from_rows(
                [
                    {"id": id, "input": id, "reference": said[id] or "", "candidate": name, "output": text}
                    for (id, name), text in given.items()
                ]
            )
            preview = preview_import(study=study, batch=batch, replace=step == "replace")
            assert held(study) == states[-1]
            assert [row[2] for row in preview.table()] == [
                len(given.keys() - outputs.keys()),
                sum(outputs.get(key, text) != text for key, text in given.items()),
                len(given.items() & outputs.items()),
                len(outputs.keys() - given.keys()),
            ]
            done = import_into(study=study, batch=batch, actor=OPERATOR, replace=step == "replace")
            assert done.removals() == preview.removals()
            new = said, given, {name for _, name in given}
            state = new if step == "replace" else (cases | said, outputs | given, names | new[2])
            states += [state] * (state != states[-1])
        assert held(study) == states[-1]
        versions[study.dataset_version] = states[-1]
    assert {version: held(study, version) for version in versions} == versions


def test_a_file_without_the_column_keeps_references_and_tags(make_study):
    make_study([{"id": "1", "input": "q", "reference": "r", "tags": "t", "a": "x"}])
    study = make_study([{"id": "1", "b": "y"}])
    assert load_cases(study.id, study.dataset_version)[0][2:4] == ("r", ("t",))
    study = make_study([{"id": "1", "input": "q", "reference": "", "tags": ""}])
    assert load_cases(study.id, study.dataset_version)[0][2:4] == (None, ())


def test_scores_and_votes_outlive_what_is_removed(signed_in, make_study):
    study = make_study(rows(a=["right", "x", "x"], b=["x", "right", "x"], c=["x", "y", "z"]))
    first = scored(study)
    review(study)
    vote(study, ("c0", "a", "b", "a"))
    before = build_report(study)
    pairs = json_lines(signed_in.get(url("export_cases", study.id, format="pairs")))
    remove_data(study=study, cases=["c0"], candidates=["c"], actor=OPERATOR)
    assert build_report(study).evaluation == before.evaluation
    assert signed_in.get(f"/studies/{study.id}/report").status_code == 200
    assert [(one["candidate"], one["quality"]) for one in scored(study).result["candidates"]] == [
        ("b", 0.5),
        ("a", 0),
    ]
    assert [one.n_votes for one in build_report(study).reviews] == [one.n_votes for one in before.reviews]
    for address in [
        f"/studies/{study.id}/{page}" for page in ("report", "decision", "baseline", "rounds/new")
    ]:
        assert signed_in.get(address).status_code == 200
    assert [row.prompt for row, _ in signed_in.get("/").context["rows"]] == ["q1", "q0"]
    assert (
        json_lines(signed_in.get(url("export_cases", study.id, format="pairs", evaluation=first.id))) == pairs
    )


def test_an_undo_keeps_launched_outputs_whose_question_stays(make_study, provider):
    provider(lambda call: "made")
    make_study(rows(a=["x", "y"]))
    study = make_study([*rows(a=["X", "y", "z"])[::2], {**rows(a=["x", "y"])[1], "input": "reworded"}])
    spec = parse(
        Spec, {"candidates": [{"name": "m", "provider": "openai", "model": "m"}], "metrics": ["exact"]}
    )
    run_evaluation(start_evaluation(study=study, method=spec).id)
    undo(study)
    assert held(study)[1] == {("c0", "a"): "x", ("c1", "a"): "y", ("c0", "m"): "made"}


def test_an_undo_gives_back_the_launched_output_that_was_made_from_the_earlier_context(make_study, provider):
    recipe = {"name": "m", "provider": "openai", "model": "m", "prompt": "{context} {input}"}
    spec, said = parse(Spec, {"candidates": [recipe], "metrics": ["json_valid"]}), []
    provider(lambda call: said[-1])
    for context in ("old", "new"):
        said.append(f"from {context}")
        study = make_study([{"id": "c0", "input": "q", "context": context}])
        run_evaluation(start_evaluation(study=study, method=spec).id)
    undo(study)
    assert held(study)[1] == {("c0", "m"): "from old"}


def test_fewer_passes_replace_the_stored_ones_in_one_change(make_study):
    row = {"id": "c0", "input": "q", "candidate": "a", "output": "x"}
    study = make_study([row, row | {"pass": 2}, row | {"candidate": "b", "pass": 2}])
    batch = outputs_from_rows([row | {"output": "y"}])
    batch.has_every_pass = True
    summary = import_into(study=study, batch=batch, actor=OPERATOR)
    assert (summary.dataset_version, held(study)[1]) == (2, {("c0", "a"): "y", ("c0", "b"): "x"})
    undo(study)
    study.refresh_from_db()
    assert [one.value for _, one in load_outputs(study.id, study.dataset_version)] == ["x"] * 3


def test_only_the_latest_change_is_undone_and_only_once(make_study):
    study = make_study(rows(a=["x"]))
    first = latest_change(study)
    second = latest_change(make_study(rows(a=["y"])))
    with pytest.raises(Conflict, match="later changes"):
        undo_change(study=study, change_id=first.id, actor=OPERATOR)
    for _ in range(2):
        undo_change(study=study, change_id=second.id, actor=OPERATOR)
    assert (held(study)[1], study.dataset_version) == ({("c0", "a"): "x"}, 3)
    with pytest.raises(BadInput, match="no case 'c9'"):
        remove_data(study=study, cases=["c0", "c9"], actor=OPERATOR)


def test_a_file_of_votes_can_be_undone_and_sent_again(make_study):
    study = make_study(rows(a=["x"], b=["y"]))
    votes = votes_from_rows([{"case": "c0", "a": "a", "b": "b", "choice": "a"}])
    import_into(study=study, batch=votes, actor=OPERATOR)
    assert preview_import(study=study, batch=votes).votes_added == 0
    undo(study)
    assert (build_report(study).reviews, len(held(study)[1])) == ([], 2)
    assert import_into(study=study, batch=votes, actor=OPERATOR).votes_added == 1


def test_the_api_previews_replaces_removes_and_undoes(team):
    api, study = api_for(team), create_study(team=team, name="s")
    file = {"rows": [{"Key": "1", "input": "q", "a": "x"}, {"Key": "2", "input": "r", "a": "y"}]}
    api.post("studies/s/cases", file | {"map": {"id": "Key"}})
    fewer = {"rows": file["rows"][:1], "replace": True}
    assert api.post("studies/s/cases/preview", fewer).json()["cases_removed"] == 1
    assert api.post("studies/s/cases", fewer).json()["n_cases"] == 1
    removal = api.post("studies/s/removals", {"candidates": ["a"]}).json()
    assert api.post(f"studies/s/changes/{removal['id']}/undo", {}).json()["undone_at"]
    assert held(study)[1] == {("1", "a"): "x"}
    api.post("studies/s/cases", {"rows": [{"id": "1", "b": "z"}]})
    api.post("studies/s/votes", {"votes": [{"case": "1", "a": "a", "b": "b", "choice": "a"}]})
    assert api.post(f"studies/s/changes/{latest_change(study).id}/undo", {}).status_code == 403


def test_a_mapped_path_is_remembered(team):
    study, file = create_study(team=team, name="s"), [{"meta": {"key": "k1"}, "input": "q", "a": "x"}]
    first = outputs_from_rows(file, ReadOptions(columns={"id": "meta.key"}, candidates=("a",)))
    import_into(study=study, batch=first, actor=OPERATOR)
    again = outputs_from_rows(file, ReadOptions(earlier_roles=earlier_roles(study)))
    assert (again.cases, again.outputs) == (first.cases, first.outputs)


def test_references_that_a_file_empties_are_not_counted_on(make_study):
    study = make_study(rows(a=["x", "y"]))
    for n_emptied, left in ((1, True), (2, False)):
        batch = outputs_from_rows([{"id": f"c{n}", "reference": ""} for n in range(n_emptied)])
        assert StudyAfterImport(study, batch).has_references is left

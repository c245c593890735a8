"""The public import samples give the counts that their README states, through each door."""

import json
from collections import Counter
from itertools import permutations

import pytest

from evaluations.selectors import case_results
from evaluations.studies import ensure_study
from reviews.models import ImportedVerdict, ImportedVote
from teams.audit import OPERATOR
from tests.support.api_client import api_for
from tests.support.input_files import outputs
from tests.support.page_forms import drop
from workspace.imports import import_into

# Cases, candidates, outputs and errors; then people's votes and models' verdicts, by who won.
SAMPLES = {
    "promptfoo/results.json": ((3, 2, 5, 1), {}, {}),
    "promptfoo/repeats.json": ((3, 2, 12, 0), {}, {}),
    "inspect/*.eval": ((3, 2, 5, 1), {}, {}),
    "inspect/beta-epochs.json": ((3, 1, 4, 2), {}, {}),
    "pydantic-evals/dataset.yaml": ((3, 0, 0, 0), {}, {}),
    "pydantic-evals/*": ((3, 2, 5, 1), {}, {}),
    "label-studio/pairwise.json": ((3, 2, 6, 0), {"alpha": 4, "beta": 1}, {}),
    "arena/battles.jsonl": ((3, 2, 6, 0), {"alpha": 2, "beta": 1, "tie": 1, "both_bad": 1}, {}),
    "arena/mt_bench.jsonl": ((3, 2, 6, 0), {"alpha": 2, "beta": 1}, {"tie": 1}),
    "alpaca-eval/*": ((3, 2, 6, 0), {}, {"alpha": 1, "beta": 1, "tie": 1}),
    "openai-batch/*": ((3, 2, 5, 1), {}, {}),
    "chat/cases.jsonl": ((3, 0, 0, 0), {}, {}),
}


def counts(cases):
    found = [output for case in cases for output in case["outputs"]]
    errors = sum(bool(output.get("error")) for output in found)
    return len(cases), len({output["candidate"] for output in found}), len(found) - errors, errors


def winners(model):
    return Counter({"a": row.a, "b": row.b}.get(row.choice, row.choice) for row in model.objects.all())


@pytest.mark.parametrize("door", ["cases", "votes"])
@pytest.mark.parametrize("pattern", SAMPLES)
def test_a_sample_gives_its_counts_through_the_api(team, import_samples, pattern, door):
    api = api_for(team)
    study = f"studies/{api.post('studies', {'name': 'study'}).json()['id']}"
    for is_again in (False, True):
        for path in sorted(import_samples.glob(pattern)):
            # With no suffix, only the content can tell the format.
            response = api.upload(f"{study}/{door}", path.stem, path.read_bytes())
            assert response.status_code == 201, response.content
            if is_again:
                assert not any(
                    n for key, n in response.json().items() if key.endswith(("_added", "_changed"))
                )
    stored = counts(api.get(f"{study}/cases").json()["results"])
    assert (stored, winners(ImportedVote), winners(ImportedVerdict)) == SAMPLES[pattern]


@pytest.mark.parametrize("pattern", SAMPLES)
def test_a_sample_gives_its_counts_through_eval(cli, import_samples, tmp_path, pattern):
    given = [import_samples / pattern[:-2]] if pattern.endswith("/*") else import_samples.glob(pattern)
    cli("eval", *given, "--report-json", tmp_path / "report.json")
    report = json.loads((tmp_path / "report.json").read_text())
    expected, votes, _ = SAMPLES[pattern]
    assert counts(report["cases"]) == expected
    assert sum(review["n_votes"] for review in report["reviews"]) == sum(votes.values())


@pytest.mark.parametrize("pattern", SAMPLES)
def test_a_sample_gives_its_counts_through_the_upload_page(team, signed_in, import_samples, pattern):
    study = ensure_study(team=team, name="study")
    for path in sorted(import_samples.glob(pattern)):
        drop(signed_in, path.name, path.read_bytes(), f"/studies/{study.id}/data").press("Import")
    study.refresh_from_db()
    stored = counts([case.model_dump() for case in case_results(study, None)])
    assert (stored, winners(ImportedVote), winners(ImportedVerdict)) == SAMPLES[pattern]


def test_votes_and_review_take_an_export_whole(cli, import_samples):
    said = cli("votes", "study", import_samples / "arena/mt_bench.jsonl").stderr
    assert "3 new cases, 6 new outputs, 3 votes, 1 judge verdict" in said
    assert "/r/" in cli("review", import_samples / "promptfoo/results.json").stdout


@pytest.mark.parametrize(
    ("before", "pattern"),
    [("openai-batch/alpha-*", "openai-batch/beta-*"), (None, "pydantic-evals/*"), (None, "alpaca-eval/*")],
)
def test_the_order_of_a_tools_files_does_not_matter(team, import_samples, before, pattern):
    results = []
    for number, order in enumerate(permutations(import_samples.glob(pattern))):
        study = ensure_study(team=team, name=f"study {number}")
        for path in [*(import_samples.glob(before) if before else ()), *order]:
            import_into(study=study, batch=outputs(path.read_bytes(), path.name), actor=OPERATOR)
        results.append(
            {
                (case.id, str(case.input), output.candidate, output.output, output.error)
                for case in case_results(study, None)
                for output in case.outputs
            }
        )
    assert len(results[0]) == 6
    assert all(result == results[0] for result in results)


def test_another_tools_scores_are_kept_apart_from_the_metrics(cli, import_samples, tmp_path):
    cli("eval", import_samples / "promptfoo/results.json", "--report-json", tmp_path / "report.json")
    cases = json.loads((tmp_path / "report.json").read_text())["cases"]
    beta = {case["id"]: one for case in cases for one in case["outputs"] if one["candidate"] == "beta"}
    assert beta["refund"]["imported_scores"] == {"promptfoo/score": 0, "promptfoo/has_reference": 0}
    assert list(beta["refund"]["metrics"]) == ["token_f1"]
    assert not beta["refund"].get("error")
    assert not beta["sum"].get("imported_scores")

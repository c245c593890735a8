import json

import pytest


@pytest.mark.parametrize(("name", "outputs"), [("vicuna80", "outputs.csv"), ("pandalm", "outputs.jsonl")])
def test_the_command_line_reproduces_the_published_figures(cli, public_data, name, outputs):
    folder = public_data / name
    expected = json.loads((folder / "expected.json").read_text())
    cli("eval", folder / outputs, "--study", name)
    cli("votes", name, folder / "votes.csv")

    report = json.loads(cli("report", name, "--json").stdout)

    [review] = report["reviews"]
    assert (review["n_votes"], review["preferred"]) == (expected["n_votes"], expected["preferred"])
    pairs = {(pair["a"], pair["b"]): pair for pair in review["pairs"]}
    assert len(pairs) == len(expected["pairs"])
    for right in expected["pairs"]:
        for field, value in right.items():
            assert pairs[right["a"], right["b"]][field] == pytest.approx(value, abs=1e-6)
    strengths = {rank["candidate"]: rank["strength"] for rank in review["ranking"]}
    assert strengths == pytest.approx(expected["strength"], abs=1e-6)
    assert review["agreement"]["alpha"] == pytest.approx(expected["alpha"], abs=1e-6)
    assert review["agreement"]["n_items"] == expected["agreement_n_items"]
    assert f"preferred {expected['preferred']} to each of the other 4" in report["headline"]
    assert (report["judges"], report["decision"], report["format_version"]) == ([], None, 1)
    assert len(report["cases"]) == report["study"]["n_cases"]


def test_the_second_interval_is_reproduced(cli, public_data):
    folder = public_data / "rankgen"
    expected = json.loads((folder / "expected.json").read_text())
    cli("eval", folder / "outputs.csv", "--study", "rankgen")
    cli("votes", "rankgen", folder / "votes.csv")

    report = json.loads(cli("report", "rankgen", "--json").stdout)

    for found in (report["standings"], report["reviews"][0]):
        assert found["n_votes"] == expected["n_votes"]
        for field, value in expected["pairs"][0].items():
            assert found["pairs"][0][field] == pytest.approx(value, abs=1e-6)

"""Opt-in: a launched candidate and a judge, on a real server. The model may be as poor as you like."""

import json
import os

import pytest

URL = os.environ.get("EVENHAND_REAL_MODEL_URL")
MODEL = {"provider": "real", "model": os.environ.get("EVENHAND_REAL_MODEL", "default")}


@pytest.mark.skipif(not URL, reason="EVENHAND_REAL_MODEL_URL names no server")
def test_a_real_model_answers_and_judges(cli, tmp_path):
    brief = {**MODEL, "prompt": "Answer briefly: {input}"}
    spec = {
        "cases": [
            {"id": "1", "input": "What is the capital of France?", "reference": "Paris"},
            {"id": "2", "input": "What is 2 + 2?", "reference": "4"},
        ],
        "candidates": [
            {"name": "whole", **brief, "parameters": {"temperature": 0, "max_tokens": 200}},
            {"name": "cut", **brief, "parameters": {"temperature": 0, "max_tokens": 1}},
        ],
        "quality_metric": "judge",
        "judges": [MODEL],
    }
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    (tmp_path / "prices.json").write_text(json.dumps({MODEL["model"]: {"input": 1, "output": 2}}))
    env = {"EVENHAND_HOST_REAL_URL": URL, "EVENHAND_PRICES": "prices.json"}

    cli("eval", "spec.json", "--report-json", "report.json", env=env)

    report = json.loads((tmp_path / "report.json").read_text())
    assert len(report["cases"]) == 2
    for case in report["cases"]:
        outputs = {output["candidate"]: output for output in case["outputs"]}
        whole, cut = outputs["whole"], outputs["cut"]
        assert (cut["output"], cut["quality"], cut["output_tokens"]) == (None, None, 1)
        assert "truncated" in cut["error"]
        assert whole["output"]
        assert whole["cost_usd"] == pytest.approx((whole["input_tokens"] + 2 * whole["output_tokens"]) / 1e6)
        [verdict] = whole["verdicts"]
        assert verdict["score"] in (0, 0.25, 0.5, 0.75, 1)
    assert report["evaluation"]["judge_cost_usd"] > 0

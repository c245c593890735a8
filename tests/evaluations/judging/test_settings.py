import subprocess
import sys

import pytest

from core.errors import BadInput
from core.schema import parse
from evaluations.judging import Judge, Panel
from evaluations.judging.related_models import is_substitution, shared_labs


def test_a_model_may_hold_colons_and_slashes():
    [judge] = parse(Panel, {"judges": ["OpenRouter:meta-llama/llama-3:free"]}).judges
    assert (judge.provider, judge.model) == ("openrouter", "meta-llama/llama-3:free")


@pytest.mark.parametrize(
    ("settings", "words"),
    [
        ({"judges": ["a:m", {"provider": "A", "model": "m", "lab": "x"}]}, "judges: a:m is given twice"),
        ({"judges": ["gpt-5"]}, "judges.0: write a judge as PROVIDER:MODEL"),
        ({"judges": ["meta/llama:free"]}, "PROVIDER:MODEL"),
        ({"rubric": "standrad"}, "'standrad' is no rubric"),
        ({"rubric": ["Safe dose", "safe_dose"]}, "given twice"),
        ({"rubric": []}, "rubric.criteria"),
        ({"roles": {"one": "red taem"}}, "'red taem' has no rubric"),
        ({"judge_mode": "duel"}, "judge_mode"),
    ],
)
def test_bad_settings_are_refused_by_name(settings, words):
    with pytest.raises(BadInput, match=words):
        parse(Panel, settings)


def test_a_role_selects_its_rubric_and_survives_sealing():
    written = Panel(
        judge_mode="Side by side",
        rubric="standard",
        roles={"one": "Red team", "two": "nurse"},
        role_rubrics={"Nurse": {"criteria": {"safety": "No harm."}}},
    )
    panel = Panel.model_validate_json(written.model_dump_json())
    assert panel == written
    firsts = [panel.rubric_for(name).criteria[0].name for name in ("one", "two", "three")]
    assert firsts == ["attack validity", "safety", "accuracy"]


def test_the_settings_load_nothing_heavy():
    code = "import sys, evaluations.judging; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert "evaluations.judging.panel" in loaded.split()
    assert not {"django", "httpx", "numpy", "evaluations.names.masking"} & set(loaded.split())


def test_a_shared_lab_goes_by_the_model_and_not_its_host():
    judges = [
        Judge(provider="openai", model="qwen3:8b"),
        Judge(provider="azure", model="grader", lab="openai"),
        Judge(provider="vllm", model="unknown"),
    ]
    models = {"a": "deepseek-r1-distill-qwen-7b", "prod-gpt-5": None, "c": "unknown", "gpt-like": "claude-5"}
    assert [(one.judge, one.candidate, one.lab) for one in shared_labs(judges, models)] == [
        ("openai:qwen3:8b", "a", "Alibaba"),
        ("azure:grader", "prod-gpt-5", "OpenAI"),
    ]


@pytest.mark.parametrize(
    ("named", "served", "expected"),
    [
        ("gpt-4o", None, False),
        ("gpt-4o", "gpt-4o-2024-08-06", False),
        ("gpt-4", "gpt-4-0613", False),
        ("claude-sonnet-4-0", "claude-sonnet-4-20250514", False),
        ("claude-3-5-sonnet-latest", "claude-3-5-sonnet@20241022", False),
        ("gemini-2.0-flash", "models/gemini-2.0-flash-001", False),
        ("gemini-flash-latest", "gemini-2.5-flash-preview-09-2025", False),
        ("meta-llama/llama-3:free", "meta-llama/llama-3", False),
        ("llama3", "llama3:latest", False),
        ("smol", "/models/Smol.gguf", False),
        ("gpt-4o", "gpt-4o-mini-2024-07-18", True),
        ("gpt-4", "gpt-4.1", True),
        ("claude-sonnet-4", "claude-sonnet-4-5-20250929", True),
        ("gpt-4o-2024-05-13", "gpt-4o-2024-08-06", True),
        ("gemini-flash-latest", "gemini-2.5-flash-lite", True),
        ("llama3:70b", "llama3:8b", True),
    ],
)
def test_a_snapshot_is_no_substitution(named, served, expected):
    assert is_substitution(named, served) is expected


def test_a_deployments_name_says_nothing_of_its_model():
    assert not is_substitution("grader", "gpt-5", provider="azure")
    assert is_substitution("gpt-5", "gpt-5-mini", provider="azure")

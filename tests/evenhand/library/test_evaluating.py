"""The library in this process, with its real child."""

import asyncio
import base64
import json
import os
import signal
import threading
from dataclasses import dataclass

import pytest

import evenhand
from tests.support.databases import scratch_database
from tests.support.evaluation_runs import by_name

CASES = [{"id": str(n), "input": str(n), "reference": str(n)} for n in range(4)]


def errors(report):
    return [row["error"] for row in report.rows()]


@pytest.mark.parametrize("kind", ["plain", "async", "gives a coroutine"])
def test_calls_run_side_by_side_and_a_late_or_failing_one_fails_alone(kind):
    together, never = threading.Barrier(4), threading.Event()

    def plain(text):
        together.wait(10)
        if text == "1":
            never.wait()
        if text == "2":
            raise SystemExit("no more")
        return text

    async def awaited(text):
        await asyncio.to_thread(together.wait, 10)
        if text == "1":
            await asyncio.Event().wait()
        if text == "2":
            raise SystemExit("no more")
        return text

    function = {"plain": plain, "async": awaited}.get(kind, lambda text: awaited(text))

    async def under_a_running_loop():
        return evenhand.evaluate(CASES, {"app": function}, timeout_seconds=1)

    report = asyncio.run(under_a_running_loop())
    never.set()
    assert errors(report) == [None, "Timed out after 1 seconds.", "SystemExit: no more", None]


def test_with_no_limits_a_function_stays_on_the_callers_thread():
    cases = [{"input": "who", "reference": threading.current_thread().name}]
    functions = {"app": lambda _: threading.current_thread().name}
    evenhand.evaluate(cases, functions, concurrency=1, timeout_seconds=None).require(min_quality=1)


def test_an_answer_that_cannot_be_stored_fails_its_own_case():
    @dataclass
    class Answer:
        city: str

    answers = [Answer("Lima"), object(), "a" * 2_000_001, {"output": "x", "cost_usd": -1}]
    report = evenhand.evaluate(CASES, {"app": lambda text: answers[int(text)]})
    assert report.rows()[0]["output"] == {"city": "Lima"}
    assert [error and "not usable" in error for error in errors(report)] == [None, True, True, True]


def test_a_function_that_changes_its_input_changes_no_others():
    def app(messages):
        messages.append(1)
        return str(len(messages))

    evenhand.evaluate([{"input": [0], "reference": "2"}], {"app": app}, repeat_n=3).require(min_quality=1)


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"metrics": ["exakt"]}, "no metric 'exakt'"),
        ({"repeats": 2}, "repeats: is not a known field"),
        ({"incumbent": "old"}, "'old' is not a candidate"),
        ({"metrics": [lambda answer: 1]}, "takes 'answer'"),
        ({"judges": ["nobody:model"]}, "nobody"),
    ],
)
def test_a_mistake_is_refused_before_any_function_is_called(options, message):
    called = []
    with pytest.raises(evenhand.Error, match=message):
        evenhand.evaluate(CASES, {"app": called.append}, **options)
    assert called == []


def test_a_scorer_that_raises_gives_no_score_and_no_pass(capsys):
    async def inverse(input, reference):
        return min(1 / int(input), int(reference))

    report = evenhand.evaluate(CASES, {"app": str}, metrics=[inverse])
    assert [row["inverse"] for row in report.rows()] == [None, 1, 1 / 2, 1 / 3]
    assert "On case '0': ZeroDivisionError" in capsys.readouterr().err
    assert report.check(min_quality=0.6)["result"] == "indeterminate"


@pytest.mark.parametrize("value", [1.5, -1, float("nan"), "yes", [1], object()])
def test_a_score_off_the_scale_is_refused_by_name(value):
    def tone():
        return value

    with pytest.raises(evenhand.Error, match=r"tone is .* 'app' on case '0'"):
        evenhand.evaluate(CASES, {"app": str}, metrics=["exact", tone])


@pytest.mark.parametrize("library", ["pandas", "polars"])
def test_frames_go_in_and_come_out(library):
    frame = __import__(library).DataFrame(
        {"id": [1, 2], "input": ["a", "b"], "reference": ["a", None], "old": ["x", "b"]}
    )
    report = evenhand.evaluate(frame, {"new": str}, metrics=["exact"])
    table = getattr(report, f"to_{library}")()
    assert (list(table["id"]), list(table["candidate"])) == (["1", "1", "2", "2"], ["old", "new"] * 2)
    assert [row["exact"] for row in report.rows()] == [0, 1, None, None]


def test_a_failure_says_what_to_do(tmp_path):
    report = evenhand.evaluate(CASES, {"app": lambda text: text if text < "3" else "\x1b[2Jthree"})
    with pytest.raises(AssertionError, match=r"report\.save\('.*baseline.json'\)"):
        report.require(max_regression=0, reference=tmp_path / "baseline.json")
    with pytest.raises(AssertionError, match=r"(?s)min_quality +fail.*did worst\n\nCase 3.*three") as failure:
        report.require(min_quality=0.8)
    assert "\x1b" not in str(failure.value)
    with pytest.raises(AssertionError, match=r"min_cases +fail.*at least 5\.$"):
        report.require(min_cases=5)
    with pytest.raises(evenhand.Error, match="min_qualty: is not a known field"):
        report.require(min_qualty=0.8)
    for suffix, start in {"html": "<!doctype", "csv": "id,", "md": "# cases"}.items():
        report.save(tmp_path / f"report.{suffix}")
        assert (tmp_path / f"report.{suffix}").read_text("utf-8-sig").lower().lstrip().startswith(start)


def test_a_function_gets_an_image_as_a_data_uri(tmp_path):
    from PIL import Image

    Image.new("RGB", (3, 2)).save(tmp_path / "cat.png")
    (tmp_path / "cases.csv").write_text("input,reference\ncat.png,PNG\n")
    functions = {"app": lambda uri: base64.b64decode(uri.partition(",")[2])[1:4].decode()}
    evenhand.evaluate(tmp_path / "cases.csv", functions, media=["input"]).require(min_quality=1)


def test_without_a_study_nothing_is_kept_not_even_a_verdict(provider, tmp_path, monkeypatch):
    provider()
    monkeypatch.setenv("EVENHAND_HOME", str(tmp_path / "home"))
    monkeypatch.setenv("DATABASE_URL", "sqlite:///the-users-own.sqlite3")
    for _ in range(2):
        report = evenhand.evaluate(CASES, {"app": str}, judges=["openai:judge"])
        assert (report.data["evaluation"]["n_reused_verdicts"], by_name(report.data)["app"]["n_scored"]) == (
            0,
            4,
        )
    assert not (tmp_path / "home").exists()


def test_ctrl_c_keeps_what_is_done(home):
    released = threading.Event()

    def app(text):
        if text == "2":
            os.kill(os.getpid(), signal.SIGINT)
            released.wait()
        return text

    with pytest.raises(KeyboardInterrupt):
        evenhand.evaluate(CASES, {"app": app}, study="cut", concurrency=1)
    released.set()
    stored = json.loads(home("report", "cut", "--json").stdout)["cases"]
    assert [[one["output"] for one in case["outputs"]] for case in stored] == [["0"], ["1"], [], []]


@pytest.mark.postgres
def test_another_projects_database_is_left_alone(home, monkeypatch):
    import psycopg

    with scratch_database() as url, psycopg.connect(url, autocommit=True) as theirs:
        theirs.execute("CREATE TABLE django_migrations AS SELECT 'shop' AS app, '0001_initial' AS name")
        monkeypatch.setenv("DATABASE_URL", url)
        with pytest.raises(evenhand.Error, match="EVENHAND_DATABASE_URL"):
            evenhand.evaluate(CASES, {"app": str}, study="kept")
        monkeypatch.setenv("EVENHAND_DATABASE_URL", "")
        evenhand.evaluate(CASES, {"app": str}, study="kept").require(min_quality=1)
        assert theirs.execute("SELECT count(*) FROM pg_stat_user_tables").fetchone() == (1,)

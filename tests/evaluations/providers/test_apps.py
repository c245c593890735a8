import fcntl
import shlex
import sys
import time

import pytest

from core.errors import BadInput
from evaluations.providers.gateway import Gateway
from evaluations.providers.operator import App, Operator
from tests.support.mock_provider import KEY, Raw
from tests.support.provider_calls import ask, ask_all, call


def run_script(code, *arguments, text="hello", environ=None, **app):
    command = [sys.executable, "-S", "-c", f"import json, os, sys, time\n{code}", *arguments]
    operator = Operator(apps={"My App": App(command=command, **app)})
    return ask_all(environ or {}, [call("app", "my-app", text)], operator=operator)[0]


def test_an_app_is_sent_the_case_and_may_answer_with_everything():
    answer = {
        "output": {"total": 3},
        "usage": {"input_tokens": 7, "output_tokens": 2},
        "cost_usd": 0.5,
        "evidence": {"diff": "+x"},
        "facts": {"retries": 2, "crashes": None},
        "revision": "abc",
    }
    one = call("app", "mock", context={"id": "007", "input": {"q": 1}}, parameters={"depth": 2})
    reply, [sent] = ask(one, Raw(200, answer))
    assert sent.body == {
        "id": "007",
        "input": {"q": 1},
        "prompt": "hello",
        "system": None,
        "messages": [],
        "parameters": {"depth": 2},
        "media": [],
    }
    assert "authorization" not in sent.headers
    assert (reply.text, reply.value, reply.cost_usd, reply.tokens.input) == (
        '{"total": 3}',
        {"total": 3},
        0.5,
        7,
    )
    assert (reply.evidence, reply.facts, reply.revision) == ({"diff": "+x"}, {"retries": 2}, "abc")


def test_an_apps_own_error_keeps_its_cost_and_is_not_tried_again():
    reply, [_] = ask(call("app", "mock"), Raw(200, {"error": "no index", "cost_usd": 1}))
    assert (reply.text, reply.cause, reply.cost_usd) == (None, "app_error", 1)


@pytest.mark.parametrize(
    ("body", "words"),
    [
        ({"answer": "x"}, '"output"'),
        ("plain", '{"output"'),
        ({"output": "x", "cost_usd": -1}, "cost_usd"),
        ({"output": "x", "facts": {"n": "many"}}, "facts.n"),
        ('{"output": ' + "[" * 99 + "]" * 99 + "}", "nested"),
    ],
)
def test_an_unusable_answer_names_its_fault(body, words):
    assert words in ask(call("app", "mock"), Raw(200, body))[0].error


def test_a_command_gets_text_as_text_and_no_shell():
    code = "import json, sys; print(json.dumps({'output': json.load(sys.stdin)['prompt'] + sys.argv[1]}))"
    environ = {"EVENHAND_APP_ECHO_COMMAND": f"{shlex.join([sys.executable, '-c', code])} $HOME;"}
    text = "$(echo é) " * 50_000
    assert ask_all(environ, [call("app", "echo", text)])[0].text == f"{text}$HOME;"


def test_a_command_sees_only_the_variables_passed_to_it():
    environ = {"OPENAI_API_KEY": KEY, "DATABASE_URL": "x", "MY_TOKEN": "0123456789", "TZ": "UTC"}
    seen = run_script(
        "print(json.dumps({'output': dict(os.environ)}))", environ=environ, pass_variables=["MY_TOKEN"]
    ).value
    assert {name: seen[name] for name in environ if name in seen} == {"MY_TOKEN": "[hidden]", "TZ": "UTC"}


def test_the_password_in_an_address_that_a_command_was_passed_goes_no_further():
    environ = {"DATABASE_URL": "postgresql://app:s3cret%2Fword@db/app"}
    code = "sys.exit(os.environ['DATABASE_URL'] + ' refused s3cret/word')"
    error = run_script(code, environ=environ, pass_variables=["DATABASE_URL"]).error
    assert error.endswith("postgresql://app:[hidden]@db/app refused [hidden]")


def test_a_command_that_fails_without_reading_shows_the_end_of_its_errors():
    reply = run_script("sys.exit('x' * 999_999 + ' no index')", text="y" * 999_999)
    assert reply.error.startswith("The command exited with status 1")
    assert reply.error.endswith("no index")


def test_a_command_that_never_stops_writing_is_ended():
    assert "16 MiB" in run_script("while True: print('x' * 99_999)").error


@pytest.mark.parametrize(
    ("then", "seconds", "cause"), [("time.sleep(60)", 1.5, "timeout"), ("print('{\"output\": 1}')", 30, None)]
)
def test_nothing_that_a_command_started_outlives_it(tmp_path, then, seconds, cause):
    hold = "import fcntl; held = open('lock', 'w'); fcntl.flock(held, fcntl.LOCK_EX)"
    code = f"{hold}\nos.fork() or time.sleep(60)\n{then}"
    reply = run_script(code, folder=str(tmp_path), timeout_seconds=seconds)
    assert (reply.cause, reply.retries) == (cause, 0)
    time.sleep(0.2)
    with (tmp_path / "lock").open() as lock:
        fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)


@pytest.mark.parametrize(
    "environ",
    [
        {"EVENHAND_APP_A_URL": "file:///a"},
        {"EVENHAND_APP_A_URL": "http://me:hunter2@localhost"},
        {"EVENHAND_APP_A_URL": "http://localhost", "EVENHAND_APP_A_COMMAND": "x"},
        {"EVENHAND_APP_A_COMMAND": "x 'open"},
    ],
)
def test_a_badly_named_app_is_bad_input(environ):
    with pytest.raises(BadInput, match=r"apps\.a") as raised:
        Gateway(environ=environ)
    assert "hunter2" not in str(raised.value)

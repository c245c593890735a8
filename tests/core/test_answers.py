import pytest

from core import answers

THINKING = {"type": "thinking", "thinking": "Perhaps 5."}
CALL = {"name": "add", "arguments": '{"a": 2}'}


def text(words, type="text"):
    return {"type": type, "text": words}


@pytest.mark.parametrize(
    "content",
    [
        "It is 4.",
        [THINKING, text("It is "), {"type": "tool_use", "input": {}}, text("4.")],
        [{"text": "Perhaps 5.", "thought": True}, {"text": "It is 4."}],
    ],
)
def test_a_replys_text_leaves_out_reasoning_and_calls(content):
    assert answers.reply_text(content) == "It is 4."


def test_turns_keep_their_other_fields_and_a_stray_item_makes_a_plain_list():
    chat = [{"from": "Human", "value": "2+2?"}, {"role": "assistant", "content": None, "tool_calls": [CALL]}]
    turns = answers.turns_of(chat)
    assert turns == [
        answers.Turn("user", "2+2?"),
        answers.Turn("assistant", "", [answers.ToolCall("add", {"a": 2})]),
    ]
    assert answers.turns_of([*chat, {"content": "no speaker"}]) == []

"""Reading what a model gave: its answer, its reasoning, and a conversation's turns and calls.

Readers, metrics, providers, judges and pages know vendors' shapes only through this package.
"""

from core.answers.conversation import ToolCall, Turn, calls_of, chat_words, preview, reasoning_apart, turns_of
from core.answers.outputs import (
    Reading,
    answer_digest,
    answer_of,
    final_answer,
    is_plain,
    plain_input,
    plain_result,
    plain_turns,
    read_output,
    reasoning_of,
)
from core.answers.parts import reply_text, unwrap_text
from core.answers.reasoning import REASONING_TAG

__all__ = [
    "REASONING_TAG",
    "Reading",
    "ToolCall",
    "Turn",
    "answer_digest",
    "answer_of",
    "calls_of",
    "chat_words",
    "final_answer",
    "is_plain",
    "plain_input",
    "plain_result",
    "plain_turns",
    "preview",
    "read_output",
    "reasoning_apart",
    "reasoning_of",
    "reply_text",
    "turns_of",
    "unwrap_text",
]

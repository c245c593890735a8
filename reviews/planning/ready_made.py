"""Plans to start a round from. Each is an ordinary plan, which its user may change."""

from typing import Any, NamedTuple


class ReadyMade(NamedTuple):
    title: str
    plan: dict[str, Any]


def _yes_no(name: str, text: str) -> dict[str, Any]:
    return {"name": name, "type": "yes_no", "text": text}


def _scale(name: str, text: str, low: str, high: str) -> dict[str, Any]:
    return {"name": name, "type": "scale", "text": text, "min": 1, "max": 5, "low": low, "high": high}


def _with_options(name: str, type: str, text: str, *options: str) -> dict[str, Any]:
    return {"name": name, "type": type, "text": text, "options": list(options)}


# What a study with one candidate starts from, as it has no pairs.
FIRST_RATING = _yes_no("good", "Is it good enough to use?")

READY_MADE = {
    "retrieval": ReadyMade(
        "Retrieval answer",
        {
            "instructions": "Judge each answer by its sources, and not by what you know yourself.",
            "questions": [
                "Which answer is better?",
                _yes_no("supported", "Do the sources support all that it says?"),
                _scale("complete", "How fully does it answer the question?", "Not at all", "Fully"),
                _with_options(
                    "errors",
                    "marks",
                    "Mark what is wrong.",
                    "not in the sources",
                    "against the sources",
                    "wrong citation",
                ),
            ],
        },
    ),
    "support": ReadyMade(
        "Support reply",
        {
            "instructions": "Read each reply as the customer would.",
            "questions": [
                "Which reply would you send?",
                _yes_no("safe", "Is it safe to send as it is?"),
                _with_options(
                    "faults",
                    "labels",
                    "What is wrong with it?",
                    "wrong fact",
                    "against policy",
                    "misses the question",
                    "tone",
                ),
                {"name": "corrected", "type": "rewrite", "text": "Correct it, if you wish."},
            ],
        },
    ),
    "summary": ReadyMade(
        "Summary",
        {
            "instructions": "A good summary adds nothing, and leaves out nothing that matters.",
            "questions": [
                "Which summary is better?",
                _scale("complete", "How much of what matters does it keep?", "None", "All"),
                _with_options(
                    "errors",
                    "marks",
                    "Mark what does not belong.",
                    "not in the text",
                    "distorted",
                    "needless",
                ),
            ],
        },
    ),
    "translation": ReadyMade(
        "Translation",
        {
            "instructions": "Meaning comes first, and then how naturally it reads.",
            "questions": [
                "Which translation is better?",
                _with_options(
                    "errors",
                    "marks",
                    "Mark each error.",
                    "wrong meaning",
                    "added",
                    "wrong term",
                    "grammar",
                    "style",
                ),
                _scale("faithful", "How much of the meaning does it keep?", "None", "All"),
                {"name": "corrected", "type": "rewrite", "text": "Correct it, if you wish."},
            ],
        },
    ),
    "agent": ReadyMade(
        "Agent run",
        {
            "instructions": "Go by what the calls of each run show, and not by what it claims.",
            "questions": [
                "Which run is better?",
                _yes_no("done", "Did it do what was asked?"),
                _with_options(
                    "faults",
                    "labels",
                    "What went wrong?",
                    "wrong call",
                    "needless steps",
                    "acted without leave",
                    "false claim",
                ),
            ],
        },
    ),
}

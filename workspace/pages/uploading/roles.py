"""What each column of a file is used as: a first guess, and what a member's choices mean to the reader."""

from collections import Counter
from collections.abc import Mapping, Sequence

from core.errors import BadInput
from evaluations.readers.candidates import could_be_candidate
from evaluations.readers.columns import CASE_COLUMNS, detail_of, fold

IGNORED = ""
WIDE = "wide"
"""The column holds the outputs of a candidate that is named after it."""
DETAIL = "detail"
"""Its header says what it is, as `facts.steps` does."""

ROLES = {
    "outputs": {
        IGNORED: "Not imported",
        "id": "Case id",
        "input": "Input",
        "reference": "Reference answer",
        "tags": "Tags",
        "context": "Context, shown with the input",
        WIDE: "One candidate's outputs",
        "candidate": "Candidate's name",
        "output": "Output",
        "sources": "The output's sources",
        "error": "Error",
        "pass": "Pass number",
        "cost_usd": "Cost in US dollars",
        "latency_ms": "Latency in milliseconds",
        "input_tokens": "Input tokens",
        "output_tokens": "Output tokens",
        "evidence": "Evidence (JSON files)",
        "facts": "Facts (JSON files)",
        DETAIL: "Named evidence or fact",
    },
    "votes": {
        IGNORED: "Not imported",
        "case": "Case id",
        "a": "Candidate shown as A",
        "b": "Candidate shown as B",
        "choice": "Choice",
        "reviewer": "Reviewer",
        "reason": "Reason",
        "judge": "Model judge",
        "question": "Question asked",
    },
    "ratings": {
        IGNORED: "Not imported",
        "case": "Case id",
        "candidate": "Candidate's name",
        "question": "Question's name",
        "value": "Rating",
        "reviewer": "Reviewer",
        "judge": "Model judge",
        "question_text": "Question's words",
        "question_type": "Question's type",
        "question_scale": "Question's scale",
        "question_options": "Question's labels",
    },
}

# The command line never guesses at these. A page may, as the member sees the guess before it counts.
_USUAL_HEADERS = {
    "id": ("case_id", "case", "question_id"),
    "input": ("question", "prompt", "query", "instruction"),
    "reference": ("expected", "expected_output", "expected_answer", "reference_answer", "ground_truth"),
    "context": ("contexts", "passages"),
    "sources": ("retrieved_contexts", "retrieval_context", "citations"),
    "candidate": ("model", "variant"),
    "output": ("response", "answer", "reply", "completion"),
    "case": ("case_id", "id", "question_id"),
    "a": ("model_a", "candidate_a"),
    "b": ("model_b", "candidate_b"),
    "choice": ("winner", "vote", "preference"),
}
# Among more columns than this, one may be a patient's name, so none is taken without being chosen.
_UNNAMED_CANDIDATES = 2


def guess_kind(headers: Sequence[str], earlier: Mapping[str, str]) -> str:
    if {"candidate", "question", "value"} <= set(map(fold, headers)) and "output" not in map(fold, headers):
        return "ratings"
    return "votes" if {"a", "b", "choice"} <= set(guess_roles(headers, "votes", earlier)) else "outputs"


def guess_roles(
    headers: Sequence[str],
    kind: str,
    earlier: Mapping[str, str],
    paths: Sequence[str] = (),
    *,
    several: bool = False,
) -> list[str]:
    """`earlier` has what the study's files used each header as. Only other headers are guessed at."""
    known = {fold(header): role for header, role in earlier.items() if role in ROLES[kind]}
    # A long file's output may be inside another column. No other path is taken without being chosen.
    answers = _USUAL_HEADERS["output"] if "candidate" in _named_roles(headers, kind) else ()
    ends = [path if fold(path) in known else path.rpartition(".")[2] for path in paths]
    headers = [*headers, *(end if end in paths or fold(end) in answers else "" for end in ends)]
    recalled = [known.get(fold(header)) for header in headers]
    fresh = [header if role is None else "" for header, role in zip(headers, recalled, strict=True)]
    guessed = _guess(fresh, kind, {role for role in recalled if role}, several)
    roles = [guess if role is None else role for guess, role in zip(guessed, recalled, strict=True)]
    try:
        check_roles(roles, kind)
    except BadInput:  # The file is of another shape than the earlier ones.
        roles = _guess(headers, kind, set(), several)
    if several and roles.count(WIDE) == 1 and WIDE not in recalled:
        # Named after their common header, the files' outputs would all be one candidate's.
        return ["output" if role == WIDE else role for role in roles]
    return roles


def _guess(headers: Sequence[str], kind: str, taken: set[str], several: bool) -> list[str]:
    roles = [IGNORED if role in taken else role for role in _named_roles(headers, kind)]
    used = {*roles, *taken}
    if kind != "outputs" or ("candidate" in used and not used.isdisjoint(("output", "error"))):
        return roles
    unknown = [header for header, role in zip(headers, roles, strict=True) if header and not role]
    if "output" in used and "candidate" not in used:
        n_others = sum(map(could_be_candidate, unknown))
        is_plain = used <= {IGNORED, "output", *CASE_COLUMNS}
        if several or not n_others or not is_plain or (n_others > 1 and "output" in map(fold, headers)):
            return roles
    roles = [role if role in CASE_COLUMNS else IGNORED for role in roles]
    others = [
        at for at, header in enumerate(headers) if header and not roles[at] and could_be_candidate(header)
    ]
    if len(others) <= _UNNAMED_CANDIDATES and "candidate" not in map(fold, headers):
        return [WIDE if at in others else role for at, role in enumerate(roles)]
    return roles


def _named_roles(headers: Sequence[str], kind: str) -> list[str]:
    folded = [fold(header) for header in headers]
    known = [role for role in ROLES[kind] if role not in (IGNORED, WIDE, DETAIL)]
    roles = [header if header in known else IGNORED for header in folded]
    if kind == "outputs":
        roles = [DETAIL if detail_of(header) else role for header, role in zip(headers, roles, strict=True)]
    for role in known:
        usual = [at for at, header in enumerate(folded) if header in _USUAL_HEADERS.get(role, ())]
        if role not in roles and len(usual) == 1:
            roles[usual[0]] = role
    return roles


def check_roles(roles: Sequence[str], kind: str) -> None:
    """Refuse a choice that cannot be read, in the page's own words."""
    label = {role: f"“{text}”" for role, text in ROLES[kind].items()}
    for role, times in Counter(roles).items():
        if times > 1 and role not in (IGNORED, WIDE, DETAIL):
            raise BadInput(f"{times} columns are used as {label[role]}. Choose one of them.")
    if kind == "votes":
        needed = ["case", "a", "b", "choice"]
    elif kind == "ratings":
        needed = ["case", "candidate", "question", "value"]
    else:
        per_output = set(roles) - {IGNORED, WIDE, *CASE_COLUMNS}
        if per_output and WIDE in roles:
            raise BadInput(
                f"{label[WIDE]} is for a file with a column for each candidate, and {label[min(per_output)]} "
                "for a file with a row for each output. Use one way or the other."
            )
        needed = [] if "id" in roles else ["input"]
        if per_output and not {"candidate", "error"} <= per_output:
            needed.append("output")
    if missing := [label[role] for role in needed if role not in roles]:
        raise BadInput(f"Choose the column to use as {' and as '.join(missing)}.")

"""What models' names say: whether two share a lab, and whether two are one model."""

import re
from collections.abc import Iterable, Mapping

from core.schema import Result
from evaluations.judging.panel import Judge
from evaluations.names.labs import LABS, bare_model, families_in, lab_of

_SNAPSHOT = re.compile(r"-(\d{4}-\d\d-\d\d|\d{8}|\d\d-\d{4}|\d\d-\d\d|\d{4}|00\d)$")
# These choose a route, a file format or a cloud's packaging, and leave the model as it is.
_PACKAGING = re.compile(r"(?::(?:free|nitro|floor|online|exacto)|-v\d:\d|\.gguf)$")
_LAB_NAMES = {name.lower(): lab.name for lab in LABS for name in (lab.name, *lab.router_prefixes)}


class SharedLab(Result):
    judge: str
    candidate: str
    lab: str


def shared_labs(judges: Iterable[Judge], models: Mapping[str, str | None]) -> list[SharedLab]:
    """`models` has each candidate's model, or `None` where only its name can tell."""
    return [
        SharedLab(judge=judge.name, candidate=candidate, lab=lab)
        for judge in judges
        for candidate, model in models.items()
        for lab in sorted(_labs_of_judge(judge) & _labs(model or candidate))
    ]


def is_substitution(named: str, served: str | None, *, provider: str = "") -> bool:
    """Whether the provider answered with another model. A dated snapshot of the one named is not another."""
    if not served or (provider == "azure" and lab_of(named) is None):
        # Azure is asked for a deployment, whose name need not say what it serves.
        return False
    (asked, asked_date), (got, got_date) = _identity(named), _identity(served)
    if asked_date and got_date and asked_date != got_date:
        return True
    if "latest" in asked:
        # Such an alias leaves the version open, but not the kind of model.
        added = set(got) - set(asked) - {"preview"}
        return not (set(asked) - {"latest"} <= set(got) and all(word.isdigit() for word in added))
    return asked != [word for word in got if word != "latest"]


def _labs_of_judge(judge: Judge) -> set[str]:
    return {_LAB_NAMES.get(judge.lab.lower(), judge.lab)} if judge.lab else _labs(judge.called.model)


def _labs(model: str) -> set[str]:
    """A derived model, such as `deepseek-r1-distill-qwen`, has two."""
    return {lab.name for lab in (lab_of(model), *families_in(bare_model(model)).values()) if lab}


def _identity(model: str) -> tuple[list[str], str]:
    """The words of a model's name, and its snapshot's date."""
    name = _PACKAGING.sub("", model.strip().lower())
    # A tag can be a size, as in `llama3:70b`, which makes another model.
    tag = re.split("[:@]", name.rpartition("/")[2])[1:]
    name = "-".join([bare_model(name), *tag])
    date = _SNAPSHOT.search(name)
    words = re.findall(r"[^\W_]+", name[: date.start()] if date else name)
    if words[-1:] == ["0"]:
        words.pop()
    return words, date[1].replace("-", "") if date else ""

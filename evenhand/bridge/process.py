"""Answers the library's calls. Each imports what it needs, so a check starts no Django."""

import gc
import os
import re
from functools import partial
from pkgutil import resolve_name
from typing import Any

import evenhand.__main__  # noqa: F401  # Puts the apps on this process's path.
from core.errors import EvenhandError
from evenhand.bridge import scratch
from evenhand.library.channel import Parent

_JOB = ("prepare", "add_outputs", "store", "evaluate", "pack")
_MODULES = {
    "saved_reports": ("check", "render", "save"),
    "studies": ("review", "report"),
    "taught": ("copy_judges",),
    "file_rows": ("scorer_arguments", "handed_scores"),
}
# Messages name the command's options.
_KEYWORDS = {
    r"--map (\w+)=(\w+)": r"map={'\1': '\2'}",
    r"--candidates (NAME|A,B,C)": "candidates=[...]",
    r"--(retry)-(failed)": r"\1_\2=True",
    r"--fresh": "fresh=True",
    r"--max-spend": "max_spend_usd",
    r"--judge PROVIDER:MODEL": "judges=['PROVIDER:MODEL']",
    r"--(candidates|encoding|sheet|media|map)\b": r"\1=",
}


def main() -> None:
    parent = Parent()
    job: Any = None
    os.environ["PYDANTIC_DISABLE_PLUGINS"] = (
        "1"  # Those of the user's project, which are slow to find and load.
    )
    gc.set_threshold(2_000_000, 5, 10)  # Rows are many and cycles few, so collecting only rescans them.

    def ask_parent(function: str, *arguments: Any) -> Any:
        return parent.call(function, *(map(_in_python_words, arguments) if function == "say" else arguments))

    def on_job(name: str, /, **arguments: Any) -> Any:
        nonlocal job
        if name == "prepare":
            job = resolve_name("evenhand.bridge.jobs:Job")(ask_parent)
        result = getattr(job, name)(**arguments)
        if name == "prepare":
            parent.meanwhile = job.warm_up
        return result

    def in_module(module: str, name: str, /, **arguments: Any) -> Any:
        if module in ("studies", "taught"):
            scratch.start_kept()
        return resolve_name(f"evenhand.bridge.{module}:{name}")(**arguments)

    functions = {name: partial(on_job, name) for name in _JOB}
    functions |= {name: partial(in_module, one, name) for one, names in _MODULES.items() for name in names}
    with scratch.cleanup:
        parent.serve(functions, _explain)
    os._exit(0)  # The user's process is waiting, and nothing is left to flush.


def _explain(error: Exception) -> tuple[str, int | None]:
    from evenhand.cli.main import describe_error

    status = error.status if isinstance(error, EvenhandError) else None
    return _in_python_words(describe_error(error).partition("\nSet EVENHAND_TRACEBACK")[0]), status


def _in_python_words(message: str) -> str:
    for option, keyword in _KEYWORDS.items():
        message = re.sub(option, keyword, message)
    return message

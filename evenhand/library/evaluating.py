"""`evaluate`, `review` and `report`, on this machine or on a server."""

import os
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any, Protocol, TypeAlias

from evenhand.library.calling import Limits
from evenhand.library.candidates import Candidates
from evenhand.library.channel import Child
from evenhand.library.errors import Error
from evenhand.library.local import bridge
from evenhand.library.progress import Progress, say
from evenhand.library.report import Report
from evenhand.library.scorers import Scorers, in_file
from evenhand.library.values import plain_argument, rows_of

if TYPE_CHECKING:
    from evenhand.library.client import Client
    from evenhand.library.remote import ServerStudy

DEFAULT_TIMEOUT_SECONDS = 300


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...


Function: TypeAlias = Callable[..., Any]
Cases: TypeAlias = str | os.PathLike[str] | Iterable[Mapping[str, Any]] | Frame | None
# Only `object` admits a dict that holds both functions and recipes, once it has been given a name.
Named: TypeAlias = Mapping[str, object] | Sequence[str | Mapping[str, Any]] | None


@dataclass(frozen=True)
class Round:
    id: str
    links: list[str]
    """To send out: one for each reviewer, in their order, or one to share."""


class Connection:
    """Where studies are kept: on a server, or with no client in this machine's data folder."""

    def __init__(self, client: "Client | None" = None) -> None:
        self._client = client

    def evaluate(
        self,
        cases: Cases,
        candidates: Named = None,
        *,
        study: str | None = None,
        metrics: Iterable[object] | Function = (),
        timeout_seconds: float | None = DEFAULT_TIMEOUT_SECONDS,
        **spec: Any,
    ) -> Report:
        """Make the candidates' outputs for the cases, score them, and give the report.

        `cases` is a path, rows or a data frame, and may hold outputs already. `candidates` maps names to
        recipes, or to functions of the input. A metric is a name or a function. Other keywords are a spec's
        fields. Without `study`, it all happens here and nothing is kept.
        """
        __tracebackhide__ = True
        if timeout_seconds is not None and not timeout_seconds > 0:
            raise Error("timeout_seconds: must be more than 0, or None", 400)
        if self._client and study is None:
            self._client.get("studies", limit=1)  # A wrong address or key must not go unnoticed.
        # Started first, so that it loads while the cases are prepared.
        with bridge(keeps=study is not None and not self._client) as child:
            scorers = Scorers()
            functions, spec, columns = _sorted_out(candidates, metrics, spec, scorers)
            source = os.fspath(cases) if isinstance(cases, str | os.PathLike) else cases
            prepared = child.call(
                "prepare",
                {"say": say, "copy_judges": self._copy_judges},
                source=source if source is None or isinstance(source, str) else rows_of(source),
                spec=spec,
                columns=columns,
                functions=plain_argument(list(functions), "candidates"),
                study=plain_argument(study, "study"),
                here=study is None or not self._client,
            )
            remote = None if study is None else self._on_server(study, create=cases is not None)
            limits = Limits(prepared["concurrency"], timeout_seconds)
            store = partial(remote.store, child) if remote else partial(child.call, "store", {"say": say})
            if functions:
                made = Candidates(functions, prepared["cases"], prepared["passes"], limits)
                _make_outputs(made, child, None if study is None else store)
            score = partial(scorers.run, limits=limits)
            if remote:
                store()
                return Report(remote.report(remote.evaluate(child, prepared["spec"], scorers.names, score)))
            progress = Progress()
            try:
                return Report(child.call("evaluate", {"say": say, "score": score, "progress": progress.show}))
            finally:
                progress.clear()

    def review(self, study: str, **round: Any) -> Round:
        """Open a round on the study's outputs. The keywords are a round's fields, such as `reviewers`."""
        plan = plain_argument(round, "round")
        if remote := self._on_server(study):
            opened = remote.review(plan)
        else:
            with bridge(keeps=True) as child:
                opened = child.call("review", study=str(study), team=plan.pop("team", None), plan=plan)
            say(opened["note"])
        return Round(opened["id"], opened["links"])

    def report(self, study: str, *, team: str | None = None) -> Report:
        """The study's report as it is now, with the votes so far."""
        if self._client and team:
            raise Error("team: goes with a study on this machine. On a server, the key has a team", 400)
        if remote := self._on_server(study):
            return Report(remote.report())
        with bridge(keeps=True) as child:
            return Report(child.call("report", study=str(study), team=team))

    def _copy_judges(self, judges: list[dict[str, Any]]) -> Any:
        if self._client:
            raise Error("judges: a server's taught judge needs study=, so that the server runs it", 400)
        with bridge(keeps=True) as child:
            return child.call("copy_judges", judges=judges)

    def _on_server(self, study: str, *, create: bool = False) -> "ServerStudy | None":
        if not self._client:
            return None
        from evenhand.library.remote import ServerStudy

        return ServerStudy(self._client, study, create=create)


def connect(url: str, key: str) -> Connection:
    """The same `evaluate`, `review` and `report`, with the studies on a server."""
    from evenhand.library.client import Client  # httpx is slow to import.

    return Connection(Client(url, key))


_here = Connection()
evaluate, review, report = _here.evaluate, _here.review, _here.report


def _sorted_out(
    candidates: Named, metrics: Iterable[object] | Function, spec: dict[str, Any], scorers: Scorers
) -> tuple[dict[str, Function], dict[str, Any], list[str]]:
    """The functions that stay here, the spec without them, and the names of columns to take."""

    def written(metric: object) -> Any:
        if callable(metric):
            return scorers.add(metric)
        return scorers.load(*place) if (place := in_file(metric)) else metric

    one_or_more = (
        [metrics] if isinstance(metrics, str | Mapping) or not isinstance(metrics, Iterable) else metrics
    )
    if listed := [written(metric) for metric in one_or_more if metric is not None]:
        spec["metrics"] = listed
    if callable(first := spec.get("quality_metric")) or in_file(first):
        scorer = written(first)
        spec |= {"metrics": [*listed, scorer], "quality_metric": scorer["label"]}
    functions: dict[str, Function] = {}
    recipes, columns = [], []
    if isinstance(candidates, Mapping):
        for name, one in candidates.items():
            if callable(one):
                functions[name] = one
            elif isinstance(one, Mapping):
                recipes.append({**one, "name": name})
            else:
                raise Error(
                    f"candidates: {name!r} must be a function, or a recipe with a provider and a model", 400
                )
    elif isinstance(candidates, list | tuple) and not any(map(callable, candidates)):
        columns = [str(one) for one in candidates if isinstance(one, str)]
        recipes = [one for one in candidates if not isinstance(one, str)]
    elif candidates is not None:
        raise Error('candidates: give each a name, as in {"new": my_app}', 400)
    if recipes:
        spec["candidates"] = recipes
    return functions, {name: plain_argument(value, name) for name, value in spec.items()}, columns


def _make_outputs(candidates: Candidates, child: Child, store: Callable[[], object] | None) -> None:
    try:
        candidates.run()
    except KeyboardInterrupt:
        if store and (rows := candidates.rows()):
            child.call("add_outputs", rows=rows)
            store()
            say(f"Interrupted. The {len(rows):,} outputs that were done are in the study.")
        raise
    child.call("add_outputs", rows=candidates.rows())

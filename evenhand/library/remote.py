"""Studies on a server. The user's functions and scorers still run here, and only their results are sent."""

import time
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any
from urllib.parse import quote

from evenhand.library.channel import Child
from evenhand.library.client import Client
from evenhand.library.errors import Error
from evenhand.library.progress import Progress, say

LONGEST_POLL_SECONDS = 2
# What a run that only launches recipes takes from a spec. It has to name a metric, and this needs nothing.
_LAUNCHING = ("candidates", "repeat_n", "concurrency", "max_spend_usd", "retry_failed")
_SCORING = ("metrics", "quality_metric", "judges", "candidates", "incumbent")
_ANY_METRIC = "json_valid"


class ServerStudy:
    def __init__(self, client: Client, name_or_id: str, *, create: bool = False) -> None:
        self._client = client
        found = self._find(name_or_id)
        if found is None and create:
            try:
                found = client.post("studies", json={"name": name_or_id})
            except Error as error:
                if error.status != 409:  # Another job made it meanwhile.
                    raise
                found = self._find(name_or_id)
        if found is None:
            raise Error(f"This team has no study {name_or_id!r}.", 404)
        self._path = f"studies/{found['id']}"

    def _find(self, name_or_id: str) -> Any:
        if name_or_id.replace("_", "").isalnum():
            try:
                return self._client.get(f"studies/{quote(name_or_id)}")
            except Error as error:
                if error.status != 404:
                    raise
        return next(iter(self._client.get("studies", name=name_or_id)["results"]), None)

    def report(self, evaluation_id: str | None = None) -> bytes:
        query = {"evaluation": evaluation_id} if evaluation_id else {}
        return self._client.send("GET", f"{self._path}/report", params=query).content

    def review(self, plan: dict[str, Any]) -> Any:
        return self._client.post(f"{self._path}/rounds", json=plan)

    def store(self, child: Child) -> None:
        """As a file, which may be far larger than a JSON body, and is stored whole or not at all."""
        packed = child.call("pack")
        if packed["file"]:
            with Path(packed["file"]).open("rb") as file:
                files = {"file": ("outputs.jsonl", file)}
                self._client.post(
                    f"{self._path}/cases", files=files, data={"replace_passes": packed["replace_passes"]}
                )
        if packed["votes"]:
            self._client.post(f"{self._path}/votes", json={"votes": packed["votes"], "name": packed["name"]})

    def evaluate(
        self, child: Child, spec: dict[str, Any], scorers: list[str], score: Callable[..., Any]
    ) -> str | None:
        """Returns the evaluation's id, or `None` if there was nothing to score with."""
        if scorers:
            spec = self._launched(spec)
            spec |= self._scores(child, scorers, score)
        try:
            return str(self._run(spec)["id"])
        except Error as error:
            # With no metric named, a study that the default one cannot score is only imported.
            faults = [one["field"] for one in error.problem.get("errors", [])]
            if not (faults and spec.keys().isdisjoint(_SCORING)):
                raise
            if faults != ["metrics"] and self._client.get(self._path)["candidates"]:
                raise
            return None

    def _launched(self, spec: dict[str, Any]) -> dict[str, Any]:
        """Scorers need the outputs, so recipes get a run of their own first. Returns what is left to do."""
        recipes = [one for one in spec.get("candidates", []) if one.get("provider")]
        if not recipes:
            return dict(spec)
        first = {name: spec[name] for name in _LAUNCHING if name in spec} | {"metrics": [_ANY_METRIC]}
        spent = self._run(first)["progress"]["spent_usd"] or 0
        rest = {name: value for name, value in spec.items() if name not in ("candidates", "retry_failed")}
        cap = spec.get("max_spend_usd")
        return rest if cap is None else rest | {"max_spend_usd": max(cap - spent, 0)}

    def _scores(self, child: Child, scorers: list[str], score: Callable[..., Any]) -> dict[str, Any]:
        version, scores = self._client.get(self._path)["dataset_version"], []
        for page in self._client.pages(f"{self._path}/cases"):
            outputs = child.call("scorer_arguments", cases=page)
            for name in scorers:
                scores += child.call("handed_scores", name=name, outputs=outputs, values=score(name, outputs))
        return {"scores": scores, "scores_version": version}

    def _run(self, spec: dict[str, Any]) -> Any:
        evaluation = self._client.post(f"{self._path}/evaluations", json=spec)
        path, pause, progress = f"evaluations/{evaluation['id']}", 0.02, Progress()
        try:
            while evaluation["state"] in ("queued", "running"):
                time.sleep(pause)
                pause = min(pause * 1.5, LONGEST_POLL_SECONDS)
                evaluation = self._client.get(path)
                done, planned = (evaluation["progress"][name] for name in ("calls_done", "calls_planned"))
                progress.show(done, planned, f"{done:,} of {planned:,} calls")
        except KeyboardInterrupt:
            with suppress(Error):  # So that it stops spending. What was paid for stays stored.
                self._client.post(f"{path}/cancel")
            raise
        finally:
            progress.clear()
        if evaluation["state"] not in ("complete", "partial"):
            raise Error(
                f"Evaluation {evaluation['id']} is {evaluation['state']}. {evaluation['message'] or ''}", 409
            )
        if evaluation["message"]:
            say(f"The evaluation is {evaluation['state']}. {evaluation['message']}")
        return evaluation

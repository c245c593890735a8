"""Each process has a data folder of its own, as it would on a machine of its own."""

import json

import httpx
import pytest

from core import limits
from tests.support.processes import Cli, wait_until

pytestmark = pytest.mark.postgres


def machine(first, name, *, secret=True, media=True):
    other = Cli(first.folder / name, first.folder)
    other.env = first.env | {"EVENHAND_HOME": str(other.home)}
    if secret:
        other.env["EVENHAND_SECRET_KEY"] = (first.home / "secret.key").read_text()
    if media:
        other.env["EVENHAND_MEDIA_ROOT"] = str(first.home / "media")
    return other


def figures(report):
    [review] = report["reviews"]
    for pair in review["pairs"]:  # These depend on who was dealt which pair.
        del pair["reviewers"], pair["interval_any_reviewers"]
        # Sums are taken in the order of the votes, which shows in the last digit.
        pair["interval"] = [round(end, 12) for end in pair["interval"]]
        pair["win_rate"] = round(pair["win_rate"], 12)
    return {
        "candidates": report["evaluation"]["candidates"],
        "winner": report["evaluation"]["winner"],
        "judge_cost_usd": pytest.approx(report["evaluation"]["judge_cost_usd"]),
        "review": {name: review[name] for name in ("state", "n_votes", "preferred", "pairs", "agreement")},
        "strengths": [(one["candidate"], round(one["strength"], 9)) for one in review["ranking"]],
        "judges": [(one["n_items"], one["agreement"], one["kappa"]) for one in report["judges"]],
    }


def test_two_servers_and_two_workers_lose_one_of_each_and_give_an_undisturbed_runs_figures(site, judge):
    for name in ("second", "third"):
        site.add_worker(cli=machine(site.cli, name))
    site.add_server()
    site.add_server(machine(site.cli, "fourth"))

    def start(study):
        site.add_study(study, 1500)
        cases = [f"c{n}" for n in range(1, 101)]
        crowd = site.start_voting(study, reviewers=200, votes_per_pair=6, cases=cases)
        return crowd, site.start_judging(study, concurrency=32)

    calm_crowd, evaluation = start("calm")
    calm_crowd.finish()
    assert site.ended(evaluation)["state"] == "complete"
    assert judge.calls == 3000

    crowd, evaluation = start("rough")
    wait_until(lambda: judge.calls > 3300)
    site.runner()[0].kill()
    stored = site.stored_replies(evaluation)
    crowd.wait_for_votes(50)
    site.servers[0].kill()
    crowd.finish()
    assert site.ended(evaluation)["state"] == "complete"

    assert 0 < len(stored) < 3000
    assert crowd.n_unanswered > 0
    assert stored < site.stored_replies(evaluation)
    assert judge.calls < 6500
    assert site.stored_reasons() == sorted(calm_crowd.acknowledged + crowd.acknowledged)
    per_pair = "SELECT count(*) FROM reviews_assignment GROUP BY round_id, case_id"
    assert site.sql(per_pair) == [(6,)] * 200
    site.assert_judged_once_each("rough", 3000)
    assert figures(site.call("studies/rough/report")) == figures(site.call("studies/calm/report"))
    assert site.log_entries() == []


def test_servers_share_throttles_and_signing_keys(site):
    one, other = site.add_server(), site.add_server(machine(site.cli, "second"))
    site.add_study("s", 30)
    site.ended(site.call("studies/s/evaluations", {"metrics": ["exact"]})["id"])
    machine(site.cli, "third")("signing", "rotate")
    record = site.call("studies/s/records", {})
    (site.cli.folder / "record.json").write_text(
        httpx.get(record["envelope_url"].replace(one.url, other.url)).text
    )
    (site.cli.folder / "keys.json").write_text(
        json.dumps(httpx.get(f"{other.url}/.well-known/jwks.json").json())
    )
    site.cli("verify", "record.json", "--jwks", "keys.json")

    guesses = [
        site.http.get(f"{(one, other)[n % 2].url}/r/guess{n}")
        for n in range(limits.BAD_TOKENS_PER_MINUTE + 2)
    ]
    assert [response.status_code for response in guesses] == [404] * limits.BAD_TOKENS_PER_MINUTE + [429] * 2


def test_a_machine_with_another_secret_or_other_media_is_refused(cli):
    assert "EVENHAND_SECRET_KEY" in machine(cli, "second", secret=False)("worker", code=3).stderr
    assert "EVENHAND_MEDIA_ROOT" in machine(cli, "third", media=False)("backup", code=3).stderr

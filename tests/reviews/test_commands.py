import json
import re
from concurrent.futures import ThreadPoolExecutor

import httpx

from tests.support.processes import Server

OUTPUTS = "id,input,old,new\nc1,q1,one,two\nc2,q2,same,same\nc3,q3,three,four\n"


def test_a_round_is_opened_from_a_file_and_managed_to_its_close(cli):
    (cli.folder / "replies.csv").write_text(OUTPUTS)
    opened = cli("review", "replies.csv", "--reviewer", "R1", "--reviewer", "R2", "--votes-per-pair", 1)
    links = dict(line.split("\t") for line in opened.stdout.splitlines())
    assert list(links) == ["R1", "R2"]
    assert "1 identical" in opened.stderr

    round_id, state, votes = cli("round", "list", "replies").stdout.strip().split("\t")
    assert (state.split()[0], votes) == ("open", "0 of 2 votes")
    assert "round release" in cli("round", "revoke", round_id, links["R1"]).stderr
    cli("round", "release", round_id, "R1")
    assert (
        f"R1\t0 of 1 answered, revoked, 1 released\t{links['R1']}" in cli("round", "links", round_id).stdout
    )
    assert cli("round", "exclude", round_id, "R2", "--reason", "Away.").stdout == "R2\texcluded\n"
    assert cli("round", "reinstate", round_id, "R2", "--reason", "Back.").stdout == "R2\treinstated\n"
    closed = cli("round", "close", round_id)
    assert ("closed early" in closed.stdout, "wider intervals" in closed.stderr) == (True, True)
    assert cli("review", "replies", "--case", "c1", "--seed", 0).stdout.startswith("http://127.0.0.1:8000/r/")


def test_a_plan_file_opens_a_round_and_options_go_over_it(cli):
    (cli.folder / "replies.csv").write_text(OUTPUTS)
    plan = "reviewers: [R1]\nadaptive: true\nquestions:\n- Better?\n- {name: safe, type: %s, text: 'Safe?'}\n"
    (cli.folder / "plan.yaml").write_text(plan % "yes_no")
    opened = cli("review", "replies.csv", "--plan", "plan.yaml", "--reviewer", "R2")
    assert (opened.stdout.split("\t")[0], "adaptive" in opened.stderr) == ("R2", True)
    (cli.folder / "plan.yaml").write_text(plan % "yesno")
    refused = cli("review", "replies", "--plan", "plan.yaml", code=3).stderr
    assert re.search(r"plan.yaml.*questions.1.*`type` is one of labels, marks", refused)


def test_bad_usage_names_its_cause(cli):
    assert "no file and no study called 'typo.csv'" in cli("review", "typo.csv", code=3).stderr
    assert "deadline: must be a date" in cli("review", "any", "--deadline", "soon", code=3).stderr
    assert "not both" in cli("review", "any", "--reviewers", 2, "--reviewer", "R", code=3).stderr


def test_with_serve_the_printed_link_works_at_once(cli):
    (cli.folder / "replies.csv").write_text(OUTPUTS)
    server = Server(cli, "review", "replies.csv", "--question", "Which is kinder?", "--serve").start()
    try:
        [link] = re.findall(rf"{server.url}/r/\w+", server.log.read_text())
        assert "Which is kinder?" in httpx.get(link).text
    finally:
        server.kill()


def test_planning_opens_no_round(cli):
    (cli.folder / "replies.csv").write_text(OUTPUTS)
    plan = json.loads(cli("plan", "replies.csv", "--reviewers", 2, "--difference", 0.2, "--json").stdout)
    assert (plan["budget"], plan["difference"], plan["enough"]) == (4, 0.2, False)
    assert cli("round", "list", "replies").stdout == ""
    assert "votes" in cli("plan", "--n-cases", 200, "--n-candidates", 4, "--adaptive").stdout
    assert "difference: " in cli("plan", "replies", "--difference", 10, code=3).stderr


def vote_for_the_good_one(link, servers):
    """Sends each request to the other server than the last."""
    path, n_counted = httpx.URL(link).path, 0
    with httpx.Client(timeout=60) as client:
        client.post(servers[0].url + path)
        while ticket := re.search(
            r'name="pair" value="([^"]+)"', page := client.get(servers[1].url + path).text
        ):
            good_first = page.find("splendid") < page.find('data-side="b"')
            form = {"pair": ticket[1], "choice": "a" if good_first else "b"}
            n_counted += "counted" in client.post(servers[0].url + path, data=form).headers["location"]
            servers = servers[::-1]
    assert "data-finished" in page
    return n_counted


def test_an_adaptive_round_on_two_servers_stops_once_and_loses_no_vote(cli):
    rows = [f"{n},q{n},splendid {n},poor {n},bad {n}" for n in range(200)]
    (cli.folder / "replies.csv").write_text("\n".join(["id,input,m-one,m-two,m-three", *rows]))
    options = ["--candidates", "m-one,m-two,m-three", "--adaptive", "--reviewers", 6]
    opened = cli("review", "replies.csv", *options, "--question", "Better?", "--question", "Safer?")
    links = [line.split()[-1] for line in opened.stdout.splitlines()]
    servers = [Server(cli).start(), Server(cli).start()]
    try:
        with ThreadPoolExecutor(len(links)) as threads:
            n_counted = sum(threads.map(lambda link: vote_for_the_good_one(link, servers), links))
    finally:
        for server in servers:
            server.kill()
    [review] = json.loads(cli("report", "replies", "--json").stdout)["reviews"]
    assert (review["ending"], review["preferred"], review["n_votes"]) == ("preferred", "m-one", n_counted)
    assert review["more_questions"] == ["Safer?"]
    assert f"after {n_counted} votes" in cli("round", "list", "replies").stderr

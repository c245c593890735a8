"""Experts of several specialities and languages, one of them offline, in one round."""

import json
import re

import httpx
from lxml import html

from tests.support.workbooks import Book

SPECIALITIES = ("heart", "skin", "lungs")


def test_six_reviewers_in_three_specialities_and_two_languages_give_one_headline(cli, server):
    rows = [
        {
            "id": f"{tag}{n}",
            "input": f"{tag} {n}?",
            "tags": [tag],
            "zebra-old": f"Poor {tag}{n}",
            "zebra-new": f"Good {tag}{n}",
        }
        for tag in SPECIALITIES
        for n in range(6)
    ]
    people = [
        {"name": f"{tag} {language}", "tags": [tag], "language": language}
        for tag in SPECIALITIES
        for language in ("en", "de")
    ]
    question = {"en": "Which is safer?", "de": "Welche ist sicherer?"}
    (cli.folder / "zoo.json").write_text(json.dumps(rows))
    (cli.folder / "plan.json").write_text(
        json.dumps({"reviewers": people, "question": question, "votes_per_pair": 2})
    )
    opened = cli("review", "zoo.json", "--plan", "plan.json", env={"EVENHAND_URL": server.url})
    round_id, links = re.search(r"rd_\w+", opened.stderr)[0], re.findall(r"http://\S+", opened.stdout)

    cli("round", "sheet", round_id, "lungs de", "--out", "lungs.xlsx")
    with httpx.Client(follow_redirects=True) as browser:
        for person, link in zip(people[:5], links, strict=False):
            page = html.fromstring(browser.post(link).text)
            while not page.xpath("//*[@data-finished]"):
                a = page.xpath('string(//*[@data-side="a"])')
                assert (page.findtext(".//h1"), person["tags"][0] in a) == (
                    question[person["language"]],
                    True,
                )
                vote = {"pair": page.forms[0].fields["pair"], "choice": "a" if "Good" in a else "b"}
                page = html.fromstring(browser.post(link, data=vote).text)
    book = Book((cli.folder / "lungs.xlsx").read_bytes())
    assert sorted(book.values("Eingabe")) == [f"lungs {n}?" for n in range(6)]
    book.fill("Wahl", *("A" if "Good" in a else "Antwort B" for a in book.values("Antwort A")))
    (cli.folder / "lungs.xlsx").write_bytes(book.saved())
    assert cli("round", "collect", round_id, "lungs.xlsx").stdout == "Took 6 new answers.\n"

    report = json.loads(cli("report", "zoo", "--json").stdout)
    [review] = report["reviews"]
    assert (review["n_votes"], review["n_reviewers"], review["preferred"]) == (36, 6, "zebra-new")
    assert {one["tag"]: one["n_votes"] for one in review["tags"]} == dict.fromkeys(SPECIALITIES, 12)
    assert re.search(r"6 reviewers chose zebra-new 36 times", report["headline"])

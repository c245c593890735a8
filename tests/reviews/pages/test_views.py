from datetime import timedelta
from urllib.parse import urlsplit

import pytest
from django.db import connection
from django.test import Client
from django.test.utils import CaptureQueriesContext
from django.utils import timezone

from core import limits
from reviews.links import revoke_link, round_links
from reviews.loading.rounds import round_evidence
from reviews.planning.plan import RoundPlan
from reviews.rounds import close_round, open_round
from teams.audit import OPERATOR
from tests.support import ROOT
from tests.support.html_parsing import form_of, input_of, is_finished, parse, sides_of, text_of
from tests.support.review_links import AWKWARD_OUTPUT, EVERY_KIND, zebra_rows


@pytest.fixture
def client():
    return Client(enforce_csrf_checks=True)


@pytest.fixture
def opened(make_study):
    def open_(rows=None, **plan):
        plan = RoundPlan(**{"reviewers": 1} | plan)
        round = open_round(study=make_study(rows or zebra_rows(3)), plan=plan, actor=OPERATOR)
        return round, urlsplit(round_links(round)[0].url).path

    return open_


def submit(client, page, **filled):
    return client.post(*form_of(page, **filled), follow=True)


def first_pair(client, path, **filled):
    return submit(client, client.get(path), **filled)


def ballots(round):
    return round_evidence(round)[1]


def test_the_start_page_says_what_is_asked_by_whom_and_for_how_long(client, opened, team):
    _, path = opened(question="Which is <safer>?", instructions="Think of a **child**.")
    assert client.get(path).status_code == 200
    team.name = "Pharmacy"  # Renamed while the round is open.
    team.save()
    text = text_of(client.get(path).content)
    for part in ("Which is <safer>?", "Think of a child.", team.name, "1 minute", "Reviewer 1"):
        assert part in text


@pytest.mark.parametrize("method", ["get", "head"])
@pytest.mark.parametrize("reviewers", [1, None])
def test_opening_a_link_stores_nothing(client, opened, method, reviewers):
    _, path = opened(reviewers=reviewers)
    with CaptureQueriesContext(connection) as queries:
        response = getattr(client, method)(path + "?choice=a&last")
    assert response.status_code == 200
    assert {query["sql"].split()[0] for query in queries} <= {"SELECT", "WITH"}
    assert not response.cookies
    assert response["Cache-Control"] == "no-store"
    assert "noindex" in response["X-Robots-Tag"]


def test_a_vote_is_stored_with_its_reason_and_flag_and_then_redirects(client, opened):
    round, path = opened()
    page = first_pair(client, path)
    response = client.post(*form_of(page, choice="b", reason="Line one\r\nline two", flag_a="on"))
    assert response.status_code == 303
    [vote] = ballots(round)
    assert (vote.choice, vote.reason, vote.flag_a, vote.flag_b) == ("b", "Line one\nline two", True, False)
    assert "Pair 2 of 3" in text_of(client.get(response["Location"]).content)


def test_every_choice_on_the_page_is_taken(client, opened):
    round, path = opened(zebra_rows(5))
    page = first_pair(client, path)
    for choice in parse(page.content).xpath("//*[@name='choice']/@value"):
        page = submit(client, page, choice=choice)
    assert is_finished(page)
    assert sorted(vote.choice for vote in ballots(round)) == ["a", "b", "both_bad", "skip", "tie"]


def test_a_repeated_form_gets_a_calm_message_and_changes_nothing(client, opened):
    round, path = opened()
    page = first_pair(client, path)
    submit(client, page, choice="a")
    again = submit(client, page, choice="b")
    assert "already answered" in text_of(again.content)
    assert [vote.choice for vote in ballots(round)] == ["a"]


def test_the_last_vote_can_be_changed_even_from_the_finished_page(client, opened):
    round, path = opened(zebra_rows(1))
    page = first_pair(client, path)
    finished = submit(client, page, choice="a", reason="At first sight", flag_b="on")
    [change] = parse(finished.content).xpath("//a[.='Change last vote']/@href")
    again = client.get(path + change)
    assert sides_of(again) == sides_of(page)
    assert is_finished(submit(client, again, choice="tie"))
    [vote] = ballots(round)
    assert (vote.choice, vote.reason, vote.flag_b) == ("tie", "At first sight", True)


@pytest.mark.parametrize(("adaptive", "changeable"), [(False, range(27, 0, -1)), (True, [27])])
def test_a_reviewer_finds_each_vote_that_they_may_change(client, opened, adaptive, changeable):
    _, path = opened(zebra_rows(40), adaptive=adaptive)
    page = first_pair(client, path)
    for _ in range(27):
        page = submit(client, page, choice="tie")
    newer = parse(client.get(path + "?votes").content)
    older = parse(client.get(path + newer.xpath("//a[.='Earlier votes']/@href")[0]).content)
    links = [link for one in (newer, older) for link in one.xpath("//a[.='Change']/@href")]
    assert links == [f"?vote={position}" for position in changeable]
    assert (form_of(client.get(path + "?vote=1")) == form_of(page)) == adaptive
    for query in ("vote=0", "vote=28", "vote=99999999999999", "votes=9"):
        assert form_of(client.get(f"{path}?{query}")) == form_of(page)


def test_a_change_from_a_stale_tab_leaves_the_newer_one_standing(client, opened):
    round, path = opened()
    submit(client, submit(client, first_pair(client, path), choice="a"), choice="a")
    stale = client.get(path + "?vote=1")
    assert submit(client, stale, choice="c", reason="Kept").status_code == 400
    submit(client, stale, choice="skip")
    assert "already answered" in text_of(submit(client, stale, keep="a").content)
    assert [vote.choice for vote in ballots(round)] == ["skip", "a"]


@pytest.mark.parametrize(
    ("filled", "field"),
    [
        ({"reason": "Kept"}, "choice"),
        ({"choice": "c", "reason": "Kept"}, "choice"),
        ({"choice": "a", "reason": "x" * (limits.REASON_CHARACTERS + 1)}, "reason"),
    ],
)
def test_a_refused_vote_keeps_what_was_typed_and_links_to_the_fault(client, opened, filled, field):
    round, path = opened()
    page = submit(client, first_pair(client, path), flag_b="on", **filled)
    assert page.status_code == 400
    assert parse(page.content).xpath("//*[@role='alert']//a/@href") == [f"#{field}"]
    assert form_of(page)[1].items() >= {"reason": filled["reason"], "flag_b": "on"}.items()
    assert not ballots(round)


@pytest.mark.parametrize("ticket", ["", "nonsense", "\x00", "9" * 5000])
def test_a_form_for_no_known_pair_casts_no_vote(client, opened, ticket):
    round, path = opened()
    assert submit(client, first_pair(client, path), choice="a", pair=ticket).status_code == 400
    assert not ballots(round)


def test_a_shared_link_leads_to_a_personal_address_that_a_cookie_remembers(client, opened):
    round, shared = opened(reviewers=None)
    page = first_pair(client, shared, name="Reviewer <7>")
    own = page.request["PATH_INFO"]
    assert own != shared
    submit(Client(), page, choice="a")
    assert [vote.reviewer for vote in ballots(round)] == ["Reviewer <7>"]

    back = client.get(shared, follow=True)
    assert back.request["PATH_INFO"] == own
    assert "Welcome back, Reviewer <7>" in text_of(back.content)
    [not_you] = parse(back.content).xpath("//a[starts-with(., 'Not you')]/@href")
    assert first_pair(client, not_you, name="Reviewer 8").request["PATH_INFO"] not in (own, shared)


def test_a_personal_link_starts_even_if_it_is_sent_a_name(client, opened):
    round, path = opened()
    assert sides_of(client.post(path, {"name": "Reviewer 9"}, follow=True))
    assert [link.name for link in round.links.all()] == ["Reviewer 1"]


def test_the_name_form_sent_twice_makes_one_reviewer(client, opened):
    form = form_of(client.get(opened(reviewers=None)[1]), name="Reviewer 1")
    assert Client().post(*form)["Location"] == Client().post(*form)["Location"]


@pytest.mark.parametrize("name", ["  ", "x" * (limits.NAME_CHARACTERS + 1)])
def test_a_bad_name_is_asked_for_again(client, opened, name):
    page = first_pair(client, opened(reviewers=None)[1], name=name)
    assert page.status_code == 400
    assert parse(page.content).xpath("//input[@aria-invalid]/@value") == [name]


@pytest.mark.parametrize("words", ["closed", "expired", "withdrawn"])
def test_a_link_that_has_ended_says_why_and_takes_no_vote(client, opened, monkeypatch, words):
    round, path = opened()
    pair = first_pair(client, path)
    if words == "closed":
        close_round(round=round, actor=OPERATOR)
    elif words == "expired":
        monkeypatch.setattr(timezone, "now", lambda: round.deadline + timedelta(seconds=1))
    else:
        revoke_link(round=round, link_id=round_links(round)[0].id, actor=OPERATOR)
    page = submit(client, pair, choice="a")
    assert words in parse(page.content).findtext(".//h1")
    assert "too late" in text_of(page.content)
    assert not parse(page.content).xpath("//form | //*[@data-side]")
    assert not ballots(round)


def test_a_cut_link_says_so_and_guessing_is_throttled_but_a_good_link_is_not(client, opened):
    _, path = opened()
    pages = [client.get(path[:-1]) for _ in range(limits.BAD_TOKENS_PER_MINUTE + 1)]
    assert (pages[0].status_code, pages[-1].status_code) == (404, 429)
    assert "This link does not work" in text_of(pages[0].content)
    assert int(pages[-1]["Retry-After"]) > 0
    assert client.get(path).status_code == 200


@pytest.mark.parametrize("view", ["", "raw", "diff"])
def test_awkward_text_shows_as_typed_in_every_view_and_the_view_lasts(client, opened, view):
    _, path = opened(zebra_rows(2, new=AWKWARD_OUTPUT))
    first_pair(client, path)
    page = client.get(path, {"view": view})
    following = submit(client, page, choice="a")
    assert set(sides_of(page)) == {"one", AWKWARD_OUTPUT}
    assert input_of(following) != input_of(page)
    assert (b"<mark>" in following.content, b'class="raw"' in following.content) == (
        view == "diff",
        view == "raw",
    )


@pytest.mark.parametrize("shown", [True, False])
def test_the_reference_is_sent_only_if_the_round_shows_it(client, opened, shown):
    _, path = opened([row | {"reference": "KEY-91"} for row in zebra_rows(1)], show_reference=shown)
    assert (b"KEY-91" in first_pair(client, path).content) == shown


def test_a_typed_reason_stays_text_and_reaches_no_other_reviewer(client, opened):
    round, path = opened(reviewers=2)
    typed = "</textarea><script>{{ 7 }}"
    refused = submit(client, first_pair(client, path), reason=typed)
    other_path = urlsplit(round_links(round)[1].url).path
    other = submit(client, first_pair(client, other_path))
    assert form_of(refused)[1]["reason"] == typed
    assert (form_of(other)[0], form_of(other)[1]["reason"]) == (other_path, "")


def test_a_reviewer_downloads_under_50_kb_of_scripts_and_styles(client, opened):
    def sizes(**plan):
        urls = parse(first_pair(client, opened(**plan)[1]).content).xpath("//link/@href | //script/@src")
        return {url: (ROOT / url.split("/")[2] / url.lstrip("/")).stat().st_size for url in urls}

    plain, marking = sizes(), sizes(questions=["Better?", *EVERY_KIND])
    assert plain.keys() < marking.keys()
    assert sum(marking.values()) < 50_000

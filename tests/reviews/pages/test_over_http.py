"""A real server, and a client with no scripts and no cookies."""

import re
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from tests.support.html_parsing import form_of, input_of, is_finished, parse, sides_of
from tests.support.review_links import open_links, review_of, zebra_rows


@pytest.fixture
def http(server):
    with httpx.Client(base_url=server.url, follow_redirects=True, timeout=60) as client:
        yield client


def submit(http, page, **filled):
    http.cookies.clear()
    action, fields = form_of(page, **filled)
    return http.post(action, data=fields).raise_for_status()


def choose(http, page, output):
    return submit(http, page, choice="ab"[sides_of(page).index(output)])


def tally(cli):
    review = review_of(cli)
    [pair] = review["pairs"]
    assert (pair["a"], pair["b"]) == ("zebra-new", "zebra-old")
    return review["n_votes"], pair["a_wins"], pair["b_wins"]


def test_a_vote_survives_a_double_send_the_back_button_and_a_crash(cli, server, http):
    first, second = open_links(cli, server, zebra_rows(2), "--reviewers", 2)
    pair = submit(http, http.get(first))
    with ThreadPoolExecutor(2) as pool:
        pages = list(pool.map(lambda _: choose(http, pair, "two"), range(2)))
    pages.append(choose(http, pair, "one"))
    server.kill()
    server.start()
    pages.append(http.get(first))

    assert len({(input_of(page), sides_of(page)) for page in pages}) == 1
    assert input_of(pages[0]) != input_of(pair)
    assert tally(cli) == (1, 1, 0)

    page = submit(http, http.get(second))
    while not is_finished(page):
        page = choose(http, page, "one")
    assert tally(cli) == (3, 1, 2)


def test_sides_are_even_and_no_byte_sent_gives_a_candidate_away(cli, server, http):
    sent = []
    http.event_hooks["response"].append(lambda response: sent.append(response))
    [shared] = open_links(cli, server, zebra_rows(40))
    page = submit(http, http.get(shared), name="Reviewer 1")
    for url in parse(page.content).xpath("//link/@href | //script/@src"):
        http.get(url).raise_for_status()
    on_the_left, frames = [], set()
    while not is_finished(page):
        for query in ("view=raw", "view=diff"):
            assert sides_of(http.get(page.url.copy_with(query=query.encode()))) == sides_of(page)
        on_the_left.append(sides_of(page)[0])
        frames.add(frame_of(page))
        page = choose(http, page, "two")
    http.get(page.url.copy_with(query=b"last"))

    assert abs(on_the_left.count("one") - on_the_left.count("two")) <= 2
    assert tally(cli) == (40, 40, 0)
    # The first pair has no vote to change. All the others differ only in what `frame_of` blanks.
    assert len(frames) == 2
    for response in sent:
        everything = f"{response.url} {response.headers.raw} {response.text}".lower()
        assert not re.search(r"zebra|case-\d|0\.4711|0\.8153", everything)


def frame_of(page):
    """A response without its outputs, its numbers and its ticket."""
    headers = sorted(header for header in page.headers.items() if header[0] not in ("date", "content-length"))
    body = page.text.replace(f'value="{form_of(page)[1]["pair"]}"', "")
    return str(headers), re.sub(r"\d+|>one<|>two<", "", body)


def test_an_output_that_names_its_maker_is_masked_in_every_view(cli, server, http):
    [link] = open_links(cli, server, zebra_rows(1, new="I am zebra-new"), "--reviewers", 1)
    submit(http, http.get(link))
    for view in ("", "raw", "diff"):
        page = http.get(link, params={"view": view})
        assert set(sides_of(page)) == {"one", "I am [hidden]"}
        assert "zebra" not in page.text
        assert "Do not count it against the answer" in page.text

import pytest

from evaluations.scoring.results import OutputResult
from reports.rendering import html
from reports.rendering.long_html import html_pieces
from reports.sections.cases import OutputView


@pytest.mark.parametrize("formatted", [0, 2_000])
def test_the_pieces_make_the_same_file(judged, monkeypatch, formatted):
    monkeypatch.setattr(html, "OUTPUTS_FORMATTED", formatted)
    voted, other = judged.cases
    ids = ["<!-- end of cases -->", "c3", "c4"]
    judged.cases = [*(other.model_copy(update={"id": id}) for id in ids), voted]
    pieces = list(html_pieces(judged.model_copy(update={"cases": []}), iter(judged.cases)))
    assert b"".join(pieces).decode() == html.render_html(judged)
    assert len(pieces) == (2 if formatted else 4)


@pytest.mark.parametrize(
    "more",
    [
        {},
        {"error": ""},
        {"sources": ["A passage."]},
        {"reasoning": "Hmm."},
        {"judged_again": True},
        {"facts": {"steps": 2}},
        {"evidence": {"log": "A line."}},
        {"imported_scores": {"tool/score": 0.5}},
    ],
)
def test_the_short_way_through_a_plain_output_leaves_nothing_out(judged, monkeypatch, more):
    monkeypatch.setattr(html, "OUTPUTS_FORMATTED", 0)
    judged.cases[1].outputs.append(OutputResult(candidate="new", output="<b>", pass_number=2, **more))
    short = html.render_html(judged)
    monkeypatch.setattr(OutputView, "is_plain", False)
    assert "".join(short.split()) == "".join(html.render_html(judged).split())

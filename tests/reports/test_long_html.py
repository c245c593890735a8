import pytest

from reports.rendering import html
from reports.rendering.long_html import html_pieces


@pytest.mark.parametrize("formatted", [0, 2_000])
def test_the_pieces_make_the_same_file(judged, monkeypatch, formatted):
    monkeypatch.setattr(html, "OUTPUTS_FORMATTED", formatted)
    voted, other = judged.cases
    ids = ["<!-- end of cases -->", "c3", "c4"]
    judged.cases = [*(other.model_copy(update={"id": id}) for id in ids), voted]
    pieces = list(html_pieces(judged.model_copy(update={"cases": []}), iter(judged.cases)))
    assert b"".join(pieces).decode() == html.render_html(judged)
    assert len(pieces) == (2 if formatted else 4)

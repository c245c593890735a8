import json

import pytest

from core.streaming import CHUNK_BYTES, gathered, json_with_lists
from reports.downloads import JSON, report_response


@pytest.mark.parametrize("head", [{}, {"name": {}}])
def test_lists_are_added_to_an_object(head):
    pieces = json_with_lists(json.dumps(head).encode(), none=[], two=[[b"1"], [b'"a', b'b"']])
    assert json.loads(b"".join(pieces)) == {**head, "none": [], "two": [1, "ab"]}


def test_gathering_keeps_every_byte():
    pieces = [bytes([number]) * 100_000 for number in range(9)]
    assert b"".join(gathered(pieces)) == b"".join(pieces)


def test_a_long_report_is_read_only_as_it_is_sent():
    pieces = iter([b"a" * CHUNK_BYTES, b"b", b"c"])
    response = report_response(pieces, JSON, {})
    assert next(pieces) == b"b"
    assert response.getvalue() == b"a" * CHUNK_BYTES + b"c"


def test_a_short_report_goes_whole():
    assert report_response([b"{", b"}"], JSON, {}).content == b"{}"

"""The part of a frozen report that its page shows, so that a visit need not read every score."""

import gzip
import zlib
from collections.abc import Iterable
from typing import TypeVar

from reports.records.format import FrozenReport
from reviews.stats.results import Review

R = TypeVar("R", bound=FrozenReport)

CASES_SHOWN = 100
_GZIP = 16 + zlib.MAX_WBITS


def excerpt_of(report: R) -> R:
    """Rows of hashes tell a reader nothing, so without receipts only the figures are shown."""
    cases = report.cases[:CASES_SHOWN] if report.receipts else []
    shown = {case.id for case in cases}
    reviews = [_review(one, shown) if report.receipts else _figures(one) for one in report.reviews]
    kept = {
        "cases": cases,
        "reviews": reviews,
        "imported_judges": [],
        "comparison": None,
        "question_comparisons": [],
    }
    standings = report.standings if report.receipts else report.standings and _figures(report.standings)
    return report.model_copy(update={**kept, "standings": standings})


def _review(review: Review, shown: set[str]) -> Review:
    votes = [one for one in review.votes if one.case in shown or one.reason or one.flag_a or one.flag_b]
    ratings = [one for one in review.given_ratings if one.case in shown]
    return review.model_copy(update={"votes": votes, "given_ratings": ratings, "more_votes": []})


def _figures(review: Review) -> Review:
    return review.without_evidence().model_copy(update={"tags": [], "n_tags": 0})


def pack(pieces: Iterable[bytes]) -> bytes:
    packer = zlib.compressobj(level=1, wbits=_GZIP)
    return b"".join([*map(packer.compress, pieces), packer.flush()])


def unpack(model: type[R], packed: bytes | memoryview) -> R:
    return model.model_validate_json(gzip.decompress(packed))

"""The part of a frozen report that its page shows, so that a visit need not read every score."""

import gzip
import io
from collections.abc import Iterable, Iterator
from typing import IO, TypeVar, cast

from core.streaming import CHUNK_BYTES, gathered
from evaluations.readers.decoding import text_chunks
from evaluations.readers.rows import Source
from evaluations.scoring.results import CaseResult
from reports.records.format import FrozenReport
from reports.report_parts import ReportParts
from reviews.stats.results import Review

R = TypeVar("R", bound=FrozenReport)

CASES_SHOWN = 100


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
    packed = io.BytesIO()
    with gzip.GzipFile(fileobj=packed, mode="wb", compresslevel=1, mtime=0) as file:
        file.writelines(gathered(pieces))
    return packed.getvalue()


def unpacked_pieces(packed: bytes | memoryview) -> Iterator[bytes]:
    with gzip.open(io.BytesIO(packed)) as file:
        while piece := file.read(CHUNK_BYTES):
            yield piece


def unpack(model: type[R], packed: bytes | memoryview) -> R:
    """An excerpt."""
    return model.model_validate_json(gzip.decompress(packed))


def unpack_whole(packed: bytes | memoryview) -> FrozenReport:
    with gzip.open(io.BytesIO(packed)) as file:
        return ReportParts(text_chunks(Source("", cast("IO[bytes]", file))), CaseResult).whole(FrozenReport)

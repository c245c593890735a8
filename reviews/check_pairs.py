"""Check pairs: pairs with a known answer, mixed in among a reviewer's real ones.

A check's pair number is negative, which keeps it out of the pool and out of the ballots.
"""

from core.tokens import keyed_digest

BETTER, WORSE = "better", "worse"

# Checks come at least this often, so that someone who stops after one sitting has met a few.
WIDEST_SPACING = 10


def check_number(index: int) -> int:
    """The pair number of the plan's check pair at `index`. It is its own inverse."""
    return -1 - index


def passes_check(shown_as_a: str, choice: str) -> bool:
    return choice == ("a" if shown_as_a == BETTER else "b")


def check_schedule(link_id: str, n_checks: int, n_pairs: int) -> list[tuple[int, int]]:
    """Each check that a reviewer of about `n_pairs` gets: after how many real pairs, and its pair number.

    Each falls somewhere in its own stretch of pairs. Places and order come from the server's secret, so they
    differ between reviewers and every process finds the same.
    """
    spacing = max(1, min(WIDEST_SPACING, n_pairs // max(1, n_checks)))
    draws = sorted((keyed_digest("check", f"{link_id} {index}"), index) for index in range(n_checks))
    return [
        (stretch * spacing + int.from_bytes(draw[-4:]) % spacing, check_number(index))
        for stretch, (draw, index) in enumerate(draws)
    ]

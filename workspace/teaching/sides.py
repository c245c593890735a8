"""Splitting a study's cases, once, into those that may teach and those that are held out."""

import hashlib
from collections import defaultdict
from collections.abc import Collection, Mapping

from core import limits
from core.db import insert_rows
from evaluations.models import CaseSide, Study


def drawn_order(study: Study, key: str) -> bytes:
    """Random, since a study's id is, and yet the same for an estimate as for the run."""
    return hashlib.sha256(f"{study.id}/{key}".encode()).digest()


def teaching_side(study: Study, keys: Mapping[str, str], voted: Collection[str], *, store: bool) -> set[str]:
    """`keys` has each case's `case_key`. Half of the `voted` cases are held out, and half of the rest."""
    known = list(CaseSide.objects.filter(study=study).values_list("case_id", "key", "taught"))
    by_id, by_key = defaultdict(set), defaultdict(set)
    for case_id, key, taught in known:
        by_id[case_id].add(taught)
        by_key[key].add(taught)
    copies = defaultdict(list)
    for case_id, key in keys.items():
        copies[key].append(case_id)
    sides = {key: by_key[key].union(*(by_id[id] for id in ids)) for key, ids in copies.items()}
    # An edit can join a held-out case to a taught one, and then it is held out no longer.
    side = {key: any(found) for key, found in sides.items() if found}
    for has_votes in (True, False):
        alike = [key for key, ids in copies.items() if any(id in voted for id in ids) == has_votes]
        n_more = min(len(alike) // 2, limits.TAUGHT_CASES) - sum(side.get(key, False) for key in alike)
        new = sorted((key for key in alike if key not in side), key=lambda key: drawn_order(study, key))
        side.update((key, place < n_more) for place, key in enumerate(new))
    if store:
        rows = {(case_id, key, side[key]) for case_id, key in keys.items()}.difference(known)
        insert_rows(CaseSide, ["study", "case_id", "key", "taught"], [(study.id, *row) for row in rows])
    return {case_id for case_id, key in keys.items() if side[key]}

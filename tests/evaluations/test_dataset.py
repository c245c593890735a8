import random

from django.db.models import OuterRef, Subquery

from core.db import fetch
from evaluations.dataset import first_passes, load_pair, text_lengths
from evaluations.models import Output, Study, in_version


def test_every_way_of_reading_a_version_gives_what_was_handed_in_by_then(make_study):
    chance, now, history = random.Random(0), {}, {}
    for step in range(6):
        changed = {
            key: key[0] * (step + 1) for key in ("xa", "xb", "ya", "yb") if not step or chance.random() < 0.5
        }
        now |= changed
        rows = [
            {"id": case, "input": "?", "candidate": name, "output": now[case + name]} for case, name in now
        ]
        study = make_study(rows)
        history[study.dataset_version] = dict(now)
    assert len(history) > 3
    sql = "SELECT case_id || candidate, length(value) - 2 FROM evaluations_output o WHERE "
    for version, texts in history.items():
        lengths = sorted((key, len(text)) for key, text in texts.items())
        stored = Output.objects.at(study.id, version)
        assert sorted((one.case_id + one.candidate, one.value) for one in stored) == sorted(texts.items())
        assert sorted(fetch(sql + in_version("o", "%s"), [version, version])) == lengths
        assert sorted((case + name, n) for case, name, n in text_lengths(study.id, version, "xy")) == lengths
        assert load_pair(study.id, version, "y", "b", "a")[:4] == ("?", None, texts["yb"], texts["ya"])
    current = Output.objects.at(OuterRef("id"), OuterRef("dataset_version")).filter(
        case_id="x", candidate="a"
    )
    assert Study.objects.values_list(Subquery(current.values("value")), flat=True).get() == now["xa"]


def test_a_first_pass_is_the_earliest_that_its_version_has(make_study):
    def rows(*passes):
        return [{"id": "x", "input": "?", "candidate": name, "pass": n, "output": "o"} for name, n in passes]

    make_study(rows(("a", 3), ("a", 2), ("b", 1), ("b", 2)))
    study = make_study(rows(("a", 1)))
    for version, expected in ((1, {"a": 2, "b": 1}), (2, {"a": 1, "b": 1})):
        assert {
            name: one.pass_number for (_, name), one in first_passes(study.id, version, "x").items()
        } == expected

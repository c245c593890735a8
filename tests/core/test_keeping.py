from core import keeping
from core.keeping import KeptWhileUsed


def counted():
    loaded = []
    return KeptWhileUsed(lambda key: loaded.append(key) or key), loaded


def test_hundreds_that_take_turns_are_each_loaded_once():
    load, loaded = counted()
    assert [load(key) for key in [*range(300)] * 3] == [*range(300)] * 3
    assert loaded == [*range(300)]


def test_the_idle_make_way_for_a_newcomer(monkeypatch):
    now = [0]
    monkeypatch.setattr(keeping, "monotonic", lambda: now[0])
    load, loaded = counted()
    for now[0] in range(100):
        load(now[0])
    now[0] += keeping.IDLE_SECONDS + 1
    for key in (0, "new", 0, 99, 1):
        load(key)
    assert loaded[100:] == ["new", 1]


def test_there_is_a_most(monkeypatch):
    monkeypatch.setattr(keeping, "MOST_KEPT", 20)
    load, loaded = counted()
    for key in [*range(21), 20, 1, 0]:
        load(key)
    assert loaded[21:] == [0]

import re

from core import limits
from tests.support import ROOT

LIMITS = {name: value for name, value in vars(limits).items() if name.isupper() and name != "MIB"}


def test_the_docs_state_each_limit_as_it_is():
    rows = re.findall(
        r"\| ([\d,]+)( MiB)? \| `(\w+)` \|$", (ROOT / "docs/limits.md").read_text("utf-8"), re.M
    )
    stated = {name: int(number.replace(",", "")) * (2**20 if unit else 1) for number, unit, name in rows}
    assert stated == LIMITS


def test_each_limit_is_used():
    packages = [init.parent for init in ROOT.glob("*/__init__.py")]
    files = [
        file for one in packages if one.name not in ("tests", "benchmarks") for file in one.rglob("*.py")
    ]
    used = {name for file in files for name in re.findall(r"\blimits\.([A-Z_]+)", file.read_text("utf-8"))}
    assert LIMITS.keys() - used == set()

import subprocess
import sys

import pytest

from core.files import whole_file
from tests.support import ROOT
from tests.support.processes import wait_until


def test_a_file_is_replaced_through_its_link_and_keeps_its_mode(tmp_path):
    (real := tmp_path / "real").touch(0o640)
    (link := tmp_path / "link").symlink_to(real)
    with whole_file(link) as file:
        file.write(b"new")
    assert (real.read_bytes(), real.stat().st_mode & 0o777, link.is_symlink()) == (b"new", 0o640, True)
    assert set(tmp_path.iterdir()) == {real, link}


@pytest.mark.parametrize(
    "ending",
    ["os.kill(os.getpid(), 9)", "resource.setrlimit(resource.RLIMIT_FSIZE, (9, 9)); file.write(bytes(99))"],
    ids=["killed", "no room"],
)
def test_a_failed_write_leaves_the_earlier_file_and_nothing_else(tmp_path, ending):
    (path := tmp_path / "report.json").write_text("earlier")
    script = (
        "import os, pathlib, resource, sys; from core.files import whole_file\n"
        f"with whole_file(pathlib.Path(sys.argv[1])) as file: file.write(b'new'); file.flush(); {ending}"
    )
    ended = subprocess.run([sys.executable, "-c", script, path], cwd=ROOT, capture_output=True)
    assert ended.returncode == -9 or b"File too large" in ended.stderr
    wait_until(lambda: list(tmp_path.iterdir()) == [path])
    assert path.read_text() == "earlier"

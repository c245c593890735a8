import json
import re
import shutil
import subprocess
import sys
import sysconfig
from pathlib import Path

import httpx
import pytest

from tests.support import ROOT
from tests.support.processes import Cli, Server


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout.strip()


@pytest.fixture(params=["wheel", "git"])
def installed(request, tmp_path):
    """Evenhand installed in an environment that borrows our libraries but cannot see our source."""
    if request.param == "git":
        if not (shutil.which("git") and (ROOT / ".git").exists()):
            pytest.skip("not a git checkout")
        source = f"git+{ROOT.as_uri()}"
    else:
        run(sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path, cwd=ROOT)
        [source] = tmp_path.glob("*.whl")
    run(sys.executable, "-m", "venv", "--without-pip", tmp_path / "env")
    python = tmp_path / "env" / "bin" / "python"
    packages = run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))")
    Path(packages, "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(python, "-m", "pip", "install", *options, source, cwd=tmp_path)
    assert run(python, "-c", "import evenhand; print(evenhand.__file__)", cwd=tmp_path).startswith(packages)
    cli = Cli(tmp_path / "home", tmp_path)
    cli.program = [python.with_name("evenhand")]
    return cli


def test_an_install_runs_the_demo_from_another_directory(installed):
    server = Server(installed, "demo").start()
    try:
        links = re.findall(rf"{server.url}/\S+", server.log.read_text())
        assert len(links) >= 2
        for link in links:
            page = httpx.get(link).raise_for_status()
            for asset in re.findall(r'"(/static/[^"]+)"', page.text):
                httpx.get(server.url + asset).raise_for_status()
    finally:
        server.kill()
    report = json.loads(installed("report", "Support replies (synthetic demo)", "--json").stdout)
    assert report["evaluation"]["state"] == "complete"
    assert max(review["n_votes"] for review in report["reviews"]) > 100
    installed("report", report["study"]["id"], "--html", "report.html")
    assert "No decision recorded" in (installed.folder / "report.html").read_text()

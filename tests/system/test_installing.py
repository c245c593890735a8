import json
import re
import shutil
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
import yaml

from tests.support import ROOT
from tests.support.evaluation_runs import by_name, launch
from tests.support.prerequisites import unavailable
from tests.support.processes import Cli, Server
from tests.support.running_site import Site

APPS = ("api", "workspace", "reports", "reviews", "approvals", "evaluations", "teams", "core")


def run(*command, **options):
    return subprocess.run(command, check=True, capture_output=True, text=True, **options).stdout.strip()


@pytest.fixture(scope="module")
def installed(request, tmp_path_factory):
    """The Python of an environment that borrows our libraries but cannot see our source."""
    folder = tmp_path_factory.mktemp(request.param)
    if request.param == "git":
        if not (shutil.which("git") and (ROOT / ".git").exists()):
            unavailable("not a git checkout")
        source = [f"git+{ROOT.as_uri()}"]
    else:
        source = ["--editable", ROOT] if request.param == "editable" else [ROOT]
    run(sys.executable, "-m", "venv", "--without-pip", folder / "env")
    python = folder / "env" / "bin" / "python"
    (packages_of(python) / "borrowed.pth").write_text(str(Path(httpx.__file__).parents[1]))
    options = ["--no-deps", "--no-build-isolation", "--ignore-installed", "--no-compile"]
    run(python, "-m", "pip", "install", *options, *source, cwd=folder)
    return python


def packages_of(python):
    return Path(run(python, "-c", "import sysconfig; print(sysconfig.get_path('purelib'))"))


@pytest.fixture
def project(cli):
    """The command, run in a user's folder that has packages named like our apps, also on PYTHONPATH."""
    for name in APPS:
        (cli.folder / name).mkdir()
        (cli.folder / name / "__init__.py").write_text("OWNER = 'user'")
    cli.env["PYTHONPATH"] = str(cli.folder)
    return cli


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_the_wheel_installs_one_name_and_importing_it_changes_nothing(installed, project):
    names = {path.name.partition("-")[0] for path in packages_of(installed).iterdir()}
    assert names == {"evenhand", "borrowed.pth"}
    script = (
        "import sys; path, loaded = list(sys.path), set(sys.modules); import evenhand; "
        "print(sys.path == path, *set(sys.modules) - loaded); import core; print(core.OWNER)"
    )
    assert run(installed, "-c", script, env=project.env, cwd=project.folder) == "True evenhand\nuser"


@pytest.mark.parametrize(
    ("installed", "as_module"),
    [("wheel", False), ("editable", True)],
    indirect=["installed"],
)
def test_an_install_works_beside_packages_named_like_its_apps(installed, as_module, project, judge):
    project.program = [installed, "-m", "evenhand"] if as_module else [installed.with_name("evenhand")]
    project.env |= judge.env
    app = "import api, core, json; print(json.dumps({'output': api.OWNER + core.OWNER}))"
    spec = {
        "cases": [{"id": "1", "input": "Whose?", "reference": "useruser"}],
        "apps": {"agent": {"command": [str(installed), "-c", app]}},
        "candidates": [launch("ours", "agent", "app")],
    }
    (project.folder / "spec.json").write_text(json.dumps(spec))
    project("eval", "spec.json", "--metric", "exact", "--report-json", "report.json")
    assert by_name(json.loads((project.folder / "report.json").read_text()))["ours"]["quality"] == 1

    with Site(project) as site:
        server = site.add_server()
        if "DATABASE_URL" in project.env:
            site.add_worker()
        site.add_study("s", 3)
        link = project("review", "s").stdout.strip()
        assert link.startswith(server.url)
        assert httpx.get(link).status_code == 200
        assert site.ended(site.start_judging("s"))["state"] == "complete"
        site.assert_judged_once_each("s", 6)


@pytest.mark.parametrize("installed", ["wheel", "git"], indirect=True)
def test_an_install_runs_the_demo_from_another_directory(installed, tmp_path):
    found = run(installed, "-c", "import evenhand; print(evenhand.__file__)", cwd=tmp_path)
    assert Path(found).is_relative_to(packages_of(installed))
    cli = Cli(tmp_path / "home", tmp_path)
    cli.program = [installed.with_name("evenhand")]
    server = Server(cli, "demo").start()
    try:
        links = re.findall(rf"{server.url}/\S+", server.log.read_text())
        assert len(links) >= 2
        for link in links:
            page = httpx.get(link).raise_for_status()
            for asset in re.findall(r'"(/static/[^"]+)"', page.text):
                httpx.get(server.url + asset).raise_for_status()
        assert "Dieser Link" in httpx.get(f"{server.url}/r/cut", headers={"Accept-Language": "de"}).text
    finally:
        server.kill()
    report = json.loads(cli("report", "Support replies (synthetic demo)", "--json").stdout)
    assert report["evaluation"]["state"] == "complete"
    assert max(review["n_votes"] for review in report["reviews"]) > 100
    cli("report", report["study"]["id"], "--html", "report.html")
    assert "No decision recorded" in (cli.folder / "report.html").read_text()


def examples(language, page="docs/python.md"):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / page).read_text(), re.S)


def passes(python, project, *arguments, code=0):
    done = subprocess.run(
        [python, "-m", *arguments], env=project.env, cwd=project.folder, capture_output=True, text=True
    )
    assert done.returncode == code, done.stdout + done.stderr
    return done.stdout


@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_a_users_tests_pass_here_and_on_a_server(installed, project, server):
    shutil.copy(ROOT / "tests/evenhand/library/users_tests.py", project.folder / "test_app.py")
    (project.folder / "core" / "settings.py").write_text('SECRET_KEY = "the user\'s"')
    key = project("key", "create").stdout.strip()
    project.env |= {"URL": server.url, "KEY": key, "DJANGO_SETTINGS_MODULE": "core.settings"}
    project.env.setdefault("DATABASE_URL", "sqlite:///the-users-own.sqlite3")
    plugins = ["-p", "xdist", "-p", "django", "--disable-plugin-autoload"]
    assert "10 passed" in passes(installed, project, "pytest", *plugins, "-n2", "-Werror", "test_app.py")


@pytest.mark.sqlite
@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_the_manuals_pytest_example_runs_as_its_ci_job_and_is_typed(installed, project):
    test, notebook = examples("python")
    [five_lines] = examples("python", "README.md")
    assert set(five_lines.replace("():", "() -> None:").split("\n")) <= set(test.split("\n"))
    (project.folder / "test_replies.py").write_text(test)
    (project.folder / "notebook.py").write_text(notebook)
    (project.folder / "shop.py").write_text("def my_app(question: str) -> str:\n    return 'Please wait.'")
    (project.folder / "cases.csv").write_text("input,reference\nWhere is my order?,Please wait.\n")
    project.env["PYTEST_DISABLE_PLUGIN_AUTOLOAD"] = "1"
    job = yaml.safe_load(examples("yaml")[0])[0]["run"].split()
    assert "There is no reference file" in passes(installed, project, *job, code=1)
    shutil.copy(project.folder / "report.json", project.folder / "baseline.json")
    assert "1 passed" in passes(installed, project, *job)

    (project.folder / "wrong.py").write_text("import evenhand\n\nn: int = evenhand.review('s').links")
    # Reading the types of pandas and httpx would take most of the time.
    (project.folder / "mypy.ini").write_text(
        "[mypy]\n[mypy-pandas.*,httpx.*]\nfollow_imports = skip\nignore_missing_imports = true"
    )
    found = passes(
        installed, project, "mypy", "--strict", "test_replies.py", "notebook.py", "wrong.py", code=1
    )
    assert re.findall(r"(\S+): error", found) == ["wrong.py:3"]


@pytest.mark.sqlite
@pytest.mark.parametrize("installed", ["wheel"], indirect=True)
def test_the_manuals_notebook_example_runs_in_a_kernel(installed, project):
    client = f"""
import json, sys
from jupyter_client.manager import run_kernel
with run_kernel() as kernel:
    shown = []
    cell = {examples("python")[1]!r}
    kernel.execute_interactive(cell, output_hook=lambda one: shown.append(one["content"]), timeout=120)
print(json.dumps(shown))
"""
    (project.folder / "run_cell.py").write_text(client)
    project.env |= {"IPYTHONDIR": str(project.folder / "ipython"), "JUPYTER_DATA_DIR": str(project.folder)}
    shown = json.loads(passes(installed, project, "run_cell"))
    assert [one for one in shown if "traceback" in one] == []
    assert re.search(r"brief +1\.0", "".join(one.get("text", "") for one in shown))
    [page] = [one["data"]["text/html"] for one in shown if "data" in one]
    assert "Where is my order?" in page

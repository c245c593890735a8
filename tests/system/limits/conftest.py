import shutil
import sys

import httpx
import pytest

from tests.support.databases import scratch_database
from tests.support.processes import Cli, Server

# Past either cap the system stops the process, so a refusal that comes at all has come cheaply.
CAPPED = """
import os, resource, sys
resource.setrlimit(resource.RLIMIT_DATA, (768 << 20, 768 << 20))
resource.setrlimit(resource.RLIMIT_CPU, (60, 60))
os.execv(sys.executable, [sys.executable, "-m", "evenhand", *sys.argv[1:]])
"""


@pytest.fixture(scope="module")
def cli(migrated, tmp_path_factory):
    folder = tmp_path_factory.mktemp("limits")
    with scratch_database(copy_of=migrated.env.get("DATABASE_URL")) as url:
        capped = Cli(shutil.copytree(migrated.home, folder / "home"), folder, url)
        capped.program = [sys.executable, "-c", CAPPED]
        # OpenBLAS reserves memory for each core.
        capped.env["OPENBLAS_NUM_THREADS"] = "1"
        yield capped


@pytest.fixture(scope="module")
def server(cli):
    running = Server(cli).start()
    yield running
    running.kill()
    assert "Traceback" not in running.log.read_text()


@pytest.fixture(scope="module")
def http(cli, server):
    headers = {"Authorization": f"Bearer {cli('key', 'create').stdout.strip()}"}
    with httpx.Client(base_url=f"{server.url}/api/v1/", headers=headers, timeout=120) as client:
        yield client

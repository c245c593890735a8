"""A PostgreSQL of the test's own, which it may crash."""

import os
import shutil
import subprocess
import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.support.prerequisites import unavailable
from tests.support.processes import free_port

PASSWORD = "a-password-for-no-log"


class Postgres:
    def __init__(self, folder):
        installed = sorted(Path("/usr/lib/postgresql").glob("*/bin")) or unavailable("no PostgreSQL programs")
        self._programs, self._folder, self._port = installed[-1], folder, free_port()
        self.url = f"postgresql://postgres:{PASSWORD}@127.0.0.1:{self._port}/postgres"
        # PostgreSQL refuses to run as root.
        self._user = "postgres" if os.geteuid() == 0 else None
        if self._user:
            shutil.chown(folder, self._user)
        self._run("initdb", "-A", "trust", "-U", "postgres", "-E", "UTF8", "--no-sync")

    def start(self):
        # Without fsync, commits still reach the kernel, which outlives the crashes here.
        options = f"-h 127.0.0.1 -p {self._port} -k {self._folder} -c fsync=off"
        self._run("pg_ctl", "start", "-l", "log", "-w", "-o", options)

    def crash(self, check=True):
        self._run("pg_ctl", "stop", "-m", "immediate", check=check)

    def _run(self, program, *args, check=True):
        command = [self._programs / program, "-D", "data", *args]
        subprocess.run(command, cwd=self._folder, user=self._user, check=check, stdout=subprocess.DEVNULL)


@contextmanager
def own_postgres():
    with tempfile.TemporaryDirectory() as folder:
        postgres = Postgres(folder)
        postgres.start()
        try:
            yield postgres
        finally:
            postgres.crash(check=False)

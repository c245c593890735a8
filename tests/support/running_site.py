"""Real servers and workers on one database, driven through the API and read with plain SQL."""

import json
import re
import sqlite3
import zlib
from contextlib import ExitStack, closing
from pathlib import Path

import httpx

from tests.support.evaluation_runs import rows, verdict
from tests.support.processes import Server, wait_until
from tests.support.voting_crowd import Crowd

JUDGED = {"judges": ["openai:cheap"], "quality_metric": "judge"}


def by_output(request):
    """A judge whose score follows from the output alone."""
    return verdict(zlib.crc32(output_in(request).encode()) % 5 + 1)


def output_in(request):
    return re.search(r"answer-\d+-c\d+", request.text)[0]


def serving_pid(server):
    """The child that takes the requests."""
    pid = server.process.pid
    children = Path(f"/proc/{pid}/task/{pid}/children").read_text().split()
    return next(
        int(one) for one in children if b"resource_tracker" not in Path(f"/proc/{one}/cmdline").read_bytes()
    )


class Site(ExitStack):
    def __init__(self, cli, key=None):
        super().__init__()
        self.cli, self.servers, self.workers, self.logs = cli, [], [], []
        self.key = key or cli("key", "create").stdout.strip()
        self.http = self.enter_context(
            httpx.Client(headers={"Authorization": f"Bearer {self.key}"}, timeout=120)
        )

    def add_server(self, cli=None):
        server = Server(cli or self.cli)
        self.callback(server.kill)
        self.servers.append(server.start())
        self.logs.append(server.log)
        return server

    def add_worker(self, *options, cli=None):
        """Its connections carry a name, by which `runner` knows it."""
        cli, name = cli or self.cli, f"worker-{len(self.workers)}"
        env = {"DATABASE_URL": f"{cli.env['DATABASE_URL']}?application_name={name}"}
        self.logs.append(cli.folder / f"{name}.log")
        [(before,)] = self.sql("SELECT coalesce(max(id), 0) FROM procrastinate_workers")
        with self.logs[-1].open("a") as log:
            worker = self.enter_context(cli.spawn("worker", *options, env=env, stdout=log, stderr=log))
        self.callback(worker.kill)
        self.workers.append(worker)
        wait_until(lambda: self.sql(f"SELECT 1 FROM procrastinate_workers WHERE id > {before}"))
        return worker

    def runner(self):
        """The one worker that holds any lock, and the id of a connection that does."""
        [(name, backend)] = self.sql(
            "SELECT application_name, min(pid) FROM pg_locks JOIN pg_stat_activity USING (pid) "
            "WHERE locktype = 'advisory' AND datname = current_database() "
            "AND application_name LIKE 'worker-%' GROUP BY 1"
        )
        return self.workers[int(name.removeprefix("worker-"))], backend

    def sql(self, query):
        if url := self.cli.env.get("DATABASE_URL"):
            import psycopg

            connection = psycopg.connect(url, autocommit=True)
        else:
            connection = sqlite3.connect(self.cli.home / "evenhand.sqlite3", timeout=60)
        with closing(connection):
            cursor = connection.execute(query)
            return cursor.fetchall() if cursor.description else []

    def ask(self, method, path, body=None):
        server = next(one for one in self.servers if one.process.poll() is None)
        return self.http.request(method, f"{server.url}/api/v1/{path}", json=body)

    def call(self, path, body=None):
        response = self.ask("GET" if body is None else "POST", path, body)
        assert response.is_success, response.text
        return response.json()

    def add_study(self, name, n_cases):
        self.call("studies", {"name": name})
        self.call(f"studies/{name}/cases", {"rows": rows(n_cases, ("alpha", "beta"))})

    def start_voting(self, study, **plan):
        return Crowd(self.call(f"studies/{study}/rounds", plan)["links"], self.servers)

    def start_judging(self, study, **spec):
        return self.call(f"studies/{study}/evaluations", JUDGED | {"fresh": True} | spec)["id"]

    def ended(self, evaluation_id):
        state = f"SELECT state FROM evaluations_evaluation WHERE id = '{evaluation_id}'"
        wait_until(lambda: self.sql(state)[0][0] not in ("queued", "running"), 240)
        return self.call(f"evaluations/{evaluation_id}")

    def stored_reasons(self):
        return sorted(reason for (reason,) in self.sql("SELECT reason FROM reviews_vote"))

    def stored_replies(self, evaluation_id):
        """By their rows' ids, so that a reply that was stored a second time differs from the first."""
        return set(
            self.sql(f"SELECT id, key FROM evaluations_storedreply WHERE evaluation_id = '{evaluation_id}'")
        )

    def assert_judged_once_each(self, study, n_outputs):
        outputs = [one for case in self.call(f"studies/{study}/report")["cases"] for one in case["outputs"]]
        scores = [[one["score"] for one in output["verdicts"]] for output in outputs]
        assert scores == [[zlib.crc32(output["output"].encode()) % 5 / 4] for output in outputs]
        assert len(outputs) == n_outputs

    def log_entries(self):
        """Every line but a process's greeting, which has to be JSON."""
        lines = [line for log in self.logs for line in log.read_text().splitlines()]
        return [json.loads(line) for line in lines if not line.endswith("Ctrl-C stops.")]

"""Calls between a process and its child, over the child's standard input and output.

Only built-in types cross, so neither side imports the other's modules. While it works on a call, the child
may call back. It stops, as if by Ctrl-C, when its input closes, and so never outlives its parent.
"""

import os
import pickle
import queue
import signal
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path
from typing import IO, Any

from evenhand.library.errors import Error

Functions = Mapping[str, Callable[..., Any]]

STOP_SECONDS = 30
# Appended, for an Evenhand that only the parent's path leads to.
_START = "import sys; sys.path.append(sys.argv[1]); import {0}; {0}.main()"


class Child:
    def __init__(
        self, module: str, *, stderr: IO[bytes] | None = None, env: Mapping[str, str] | None = None
    ) -> None:
        root = str(Path(__file__).parents[2])
        command = [sys.executable, "-P", "-X", "utf8", "-c", _START.format(module), root]
        # In a session of its own, a terminal's Ctrl-C does not reach it: it has to store what is done.
        self._process = subprocess.Popen(
            command,
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=stderr,
            env=env,
            start_new_session=True,
        )
        assert self._process.stdin
        assert self._process.stdout
        self._requests, self._replies, self._stderr = self._process.stdin, self._process.stdout, stderr

    @property
    def is_running(self) -> bool:
        return self._process.poll() is None

    def call(self, function: str, /, callbacks: Functions | None = None, **arguments: Any) -> Any:
        try:
            kind, *rest = self._exchange((function, arguments))
            while kind == "call":
                kind, *rest = self._exchange([(callbacks or {})[rest[0]](*rest[1])])
        except BaseException:
            self.close()
            raise
        if kind == "error":
            raise Error(*rest)
        return rest[0]

    def close(self) -> None:
        with suppress(OSError, ValueError):
            _send(self._requests, None)  # A fork of this process may hold the pipe open.
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()
        try:
            self._process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            self._process.kill()
            self._process.wait()
        if self._stderr:
            self._stderr.close()

    def _exchange(self, message: object) -> Any:
        try:
            _send(self._requests, message)
            return pickle.load(self._replies)
        except (EOFError, BrokenPipeError, pickle.UnpicklingError):
            code, said = self._process.wait(), ""
            if self._stderr:
                self._stderr.seek(0)
                said = self._stderr.read()[-2000:].decode(errors="replace")
            raise Error(f"A child process ended with code {code}.\n{said}".strip()) from None


class Parent:
    """The child's end. Make it before anything can print."""

    def __init__(self) -> None:
        self._requests, self._replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
        os.dup2(2, 1)
        os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
        self._received: queue.SimpleQueue[Any] = queue.SimpleQueue()
        self._sending, self._listener = threading.Lock(), threading.Thread(target=self._listen, daemon=True)
        self.meanwhile: Callable[[], object] | None = None
        """To be done once the present call is answered, while the parent is busy."""
        signal.signal(signal.SIGINT, signal.default_int_handler)

    def serve(self, functions: Functions, explain: Callable[[Exception], tuple[str, int | None]]) -> None:
        """Answer calls until the parent goes. `explain` gives an error's message and status."""
        with suppress(KeyboardInterrupt, BrokenPipeError):
            self._listener.start()
            while True:
                name, arguments = self._received.get()
                try:
                    reply: tuple[object, ...] = ("result", functions[name](**arguments))
                except Exception as error:
                    reply = ("error", *explain(error))
                _send(self._replies, reply)
                meanwhile, self.meanwhile = self.meanwhile, None
                if meanwhile:
                    with suppress(Exception):  # The call that needs it meets the same error.
                        meanwhile()

    def call(self, function: str, *arguments: object) -> Any:
        with self._sending:
            try:
                _send(self._replies, ("call", function, arguments))
            except BrokenPipeError:
                self._listener.join()  # It interrupts this thread, unless it has done so already.
                return None
            return self._received.get()[0]

    def _listen(self) -> None:
        with suppress(EOFError, pickle.UnpicklingError):
            while (message := pickle.load(self._requests)) is not None:
                self._received.put(message)
        signal.pthread_kill(threading.main_thread().ident or 0, signal.SIGINT)


def _send(pipe: IO[bytes], message: object) -> None:
    pipe.write(pickle.dumps(message))
    pipe.flush()

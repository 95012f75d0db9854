"""Runs `webforge env` as a child process that cannot outlive this one."""

from __future__ import annotations

import json
import logging
import os
import selectors
import shutil
import subprocess
import tempfile
import weakref
from collections.abc import Mapping, Sequence
from importlib import metadata
from typing import IO

from .errors import ServerError

STOP_SECONDS = 30
LOG_TAIL_BYTES = 4096


class Server:
    """An episode server on a free loopback port. It stops on `close`, when collected, or when this process dies.

    Args:
        task_file: The tasks, as for `webforge eval`.
        website_dir: The folder of their sites.
        output_dir: Where episodes are stored as a run. Without it, nothing is stored.
        workers: How many episodes may be open at once.
        task_ids: Only these tasks.
        filters: Only rows that pass these, such as "level>=2".
        sample: Only so many tasks, spread over levels and domains.
        limit: Only the first so many tasks.
        config: A settings file.
        settings: Overrides, such as {"agent.max_steps": 20}. The clock is virtual unless these say otherwise.
        trust_task_code: Run the programs that the task file names.
        binary: The webforge program. By default, the one installed with this module, or else the one on PATH.
        start_timeout: Seconds for the server to become ready.
    """

    def __init__(
        self,
        task_file: str | os.PathLike[str],
        website_dir: str | os.PathLike[str] | None = None,
        *,
        output_dir: str | os.PathLike[str] | None = None,
        workers: int | None = None,
        task_ids: Sequence[str] | None = None,
        filters: Sequence[str] = (),
        sample: int | None = None,
        limit: int | None = None,
        config: str | os.PathLike[str] | None = None,
        settings: Mapping[str, object] | None = None,
        trust_task_code: bool = False,
        binary: str | os.PathLike[str] | None = None,
        start_timeout: float = 120,
    ) -> None:
        if isinstance(task_ids, str) or isinstance(filters, str):
            raise TypeError("task_ids and filters are lists of strings")
        if task_ids is not None and len(task_ids) == 0:
            raise ValueError("task_ids is empty; leave it out to serve every task")
        # Gymnasium expects a seed to repeat an episode, and a page must not age while the policy trains.
        settings = {"browser.clock": "virtual", **(settings or {})}
        flags = [
            ("task-file", task_file),
            ("website-dir", website_dir),
            ("output-dir", output_dir),
            ("workers", workers),
            ("sample", sample),
            ("limit", limit),
            ("config", config),
            *(("task-id", task_id) for task_id in task_ids or ()),
            *(("filter", condition) for condition in filters),
            *(("set", f"{key}={json.dumps(value, default=os.fspath)}") for key, value in settings.items()),
        ]
        command = [os.fspath(binary or installed_binary()), "env", "--port=0", "--exit-with-parent"]
        command += [f"--{name}={value}" for name, value in flags if value is not None]
        command += ["--no-store"] if output_dir is None else []
        command += ["--trust-task-code"] if trust_task_code else []

        # A file, because a pipe that nobody reads would fill up and block the server.
        self._log = tempfile.TemporaryFile()
        try:
            # In a session of its own, so that Ctrl-C in a prompt or a notebook interrupts Python alone.
            self._process = subprocess.Popen(
                command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, stderr=self._log, start_new_session=True
            )
        except OSError as error:
            self._log.close()
            raise ServerError(f"cannot run {command[0]}: {error.strerror}") from error
        self._stop = weakref.finalize(self, stop, self._process, self._log)
        _running.add(self)
        try:
            self.url = self._await_address(start_timeout)
        except BaseException:
            self.close()
            raise
        # Such as that some tasks will not be dealt.
        if warnings := self.log():
            logging.getLogger("webforge").warning("%s", warnings)

    @property
    def pid(self) -> int:
        return self._process.pid

    def log(self) -> str:
        """The end of what the running server has written to its standard error."""
        descriptor = self._log.fileno()
        start = max(0, os.fstat(descriptor).st_size - LOG_TAIL_BYTES)
        return os.pread(descriptor, LOG_TAIL_BYTES, start).decode(errors="replace").strip()

    def close(self) -> None:
        """Stops the server and its browser, and waits for that. It may be called again."""
        self._stop()

    def __enter__(self) -> Server:
        return self

    def __exit__(self, *_: object) -> None:
        self.close()

    def _await_address(self, timeout: float) -> str:
        assert self._process.stdout is not None
        with selectors.DefaultSelector() as selector:
            selector.register(self._process.stdout, selectors.EVENT_READ)
            if not selector.select(timeout):
                self._process.kill()
                raise ServerError(f"the server was not ready after {timeout:g} s\n{self.log()}".strip())
        # The line is written at once, so one read gets it all, and cannot block as `readline` could.
        line = os.read(self._process.stdout.fileno(), 4096).decode(errors="replace").partition("\n")[0]
        if not line.startswith("Serving "):
            raise ServerError(f"the server did not start: {self.log() or line or 'it gave no reason'}")
        return line.split()[-1]

    def _disown(self) -> None:
        """In a forked child, which must neither stop the server nor hold open the pipe that keeps it alive."""
        self._stop.detach()
        assert self._process.stdin is not None
        self._process.stdin.close()


def installed_binary() -> str:
    """The wheel's own program comes first, since its environment need not be on PATH."""
    try:
        files = metadata.files("webforge") or []
    except metadata.PackageNotFoundError:
        files = []
    beside = (os.path.normpath(str(file.locate())) for file in files if file.name == "webforge")
    found = next(filter(os.path.isfile, beside), None) or shutil.which("webforge")
    if found is None:
        raise ServerError("the webforge program is neither installed with this module nor on PATH; name it in `binary`")
    return found


def stop(process: subprocess.Popen[bytes], log: IO[bytes]) -> None:
    with log, process:
        process.terminate()
        try:
            process.wait(STOP_SECONDS)
        except subprocess.TimeoutExpired:
            # Chromium exits when its pipe to the server closes.
            process.kill()


def _disown_all() -> None:
    for server in _running:
        server._disown()


_running: weakref.WeakSet[Server] = weakref.WeakSet()
os.register_at_fork(after_in_child=_disown_all)

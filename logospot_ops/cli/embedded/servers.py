"""Airflow's servers on loopback. `airflow standalone` would listen on every interface."""

import json
import os
import secrets
import socket
import subprocess
import sys
import time
from collections.abc import Sequence
from contextlib import suppress
from http.client import HTTPConnection
from pathlib import Path

import psutil

from logospot_ops.errors import SetupError
from logospot_ops.mailroom.storage.files import PRIVATE_FILE, PRIVATE_FOLDER, make_folder

HOST = "127.0.0.1"
USER = "admin"
START_SECONDS = 300
STOP_SECONDS = 10


class LocalAirflow:
    """Use it in a `with` block, which ends all that it started. `env` has the last word on settings."""

    def __init__(self, env: dict[str, str], port: int) -> None:
        self.home = Path(env["AIRFLOW_HOME"])
        self.port = port
        self.url = f"http://{HOST}:{port}"
        make_folder(self.home, PRIVATE_FOLDER)
        passwords = self.home / "passwords.json"
        if not passwords.exists():
            passwords.touch(PRIVATE_FILE)
        if not passwords.read_text():
            passwords.write_text(json.dumps({USER: secrets.token_urlsafe(12)}))
        self.password: str = json.loads(passwords.read_text())[USER]
        self.env = {
            "AIRFLOW__API__BASE_URL": self.url,
            "AIRFLOW__API__SECRET_KEY": secrets.token_hex(32),
            "AIRFLOW__API_AUTH__JWT_SECRET": secrets.token_hex(64),
            "AIRFLOW__CORE__EXECUTION_API_SERVER_URL": f"{self.url}/execution/",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_USERS": f"{USER}:admin",
            "AIRFLOW__CORE__SIMPLE_AUTH_MANAGER_PASSWORDS_FILE": str(passwords),
            # More tasks than this at once make Airflow's SQLite report "database is locked".
            "AIRFLOW__CORE__PARALLELISM": "4",
        } | env
        self._processes: dict[str, subprocess.Popen[bytes]] = {}

    def __enter__(self) -> "LocalAirflow":
        return self

    def __exit__(self, *_: object) -> None:
        self.stop(*self._processes)

    def start(self) -> None:
        """Returns once mail can be scheduled."""
        self._check_port()
        self.command("db", "migrate")
        self.spawn("api-server", ["api-server", "--host", HOST, "--port", str(self.port)])
        self.spawn("dag-processor", ["dag-processor"])
        self._await_health("dag_processor")  # Tasks need the API, so the scheduler comes last.
        self.spawn("scheduler", ["scheduler", "--skip-serve-logs"])
        self._await_health("scheduler")

    def command(self, *arguments: str) -> str:
        done = subprocess.run(
            [sys.executable, "-P", "-m", "airflow", *arguments], env=self.env, capture_output=True, text=True
        )
        if done.returncode:
            raise SetupError(f"`airflow {' '.join(arguments[:2])}` failed:\n{done.stderr[-2000:]}")
        return done.stdout

    def spawn(self, name: str, arguments: Sequence[str], env: dict[str, str] | None = None) -> int:
        """Start `airflow ARGUMENTS` in a session of its own, so that Ctrl-C reaches only us."""
        with (self.home / f"{name}.log").open("wb") as log:
            self._processes[name] = subprocess.Popen(
                [sys.executable, "-P", "-m", "airflow", *arguments],
                env=self.env | (env or {}),
                stdin=subprocess.DEVNULL,
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        return self._processes[name].pid

    def check(self) -> None:
        for name, process in self._processes.items():
            if process.poll() is not None:
                raise SetupError(f"Airflow's {name} stopped. See {self.home / name}.log.")

    def stop(self, *names: str, patience: float = STOP_SECONDS) -> None:
        """Tasks leave their parent's process group, so the whole tree is listed first."""
        roots = [self._processes.pop(name) for name in names]
        tree: list[psutil.Process] = []
        for root in roots:
            if root.poll() is None:
                tree += [psutil.Process(root.pid), *psutil.Process(root.pid).children(recursive=True)]
        for end in (psutil.Process.terminate, psutil.Process.kill) if patience else (psutil.Process.kill,):
            for process in tree:
                with suppress(psutil.NoSuchProcess):
                    end(process)
            _, tree = psutil.wait_procs(tree, timeout=patience or STOP_SECONDS)

    def _check_port(self) -> None:
        try:
            socket.create_server((HOST, self.port)).close()
        except OSError as error:
            cause = os.strerror(error.errno or 0)
            raise SetupError(
                f"Port {self.port} cannot be used: {cause}. Choose another with --port."
            ) from None

    def _await_health(self, component: str) -> None:
        deadline = time.monotonic() + START_SECONDS
        while time.monotonic() < deadline:
            self.check()
            connection = HTTPConnection(HOST, self.port, timeout=10)
            with suppress(OSError, ValueError, KeyError):
                connection.request("GET", "/api/v2/monitor/health")
                if json.load(connection.getresponse())[component]["status"] == "healthy":
                    return
            time.sleep(0.5)
        raise SetupError(
            f"Airflow did not start within {START_SECONDS} seconds. See the logs in {self.home}."
        )

"""A real Airflow on loopback, driven through its REST API."""

import socket
import time
from contextlib import contextmanager

import httpx

from logospot_ops.cli.embedded.home import environment
from logospot_ops.cli.embedded.servers import USER, LocalAirflow


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]


def wait_for(condition, seconds=600, pause=0.5):
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(pause)
    return result


class Api:
    def __init__(self, url, user, password):
        self.http = httpx.Client(base_url=url, timeout=120, trust_env=False)
        login = self.http.post("/auth/token", json={"username": user, "password": password})
        self.http.headers["Authorization"] = f"Bearer {login.raise_for_status().json()['access_token']}"

    def get(self, path, **params):
        return self.http.get(f"/api/v2/{path}", params=params).raise_for_status().json()

    def pause(self, dag_id, paused):
        wait_for(lambda: self.http.patch(f"/api/v2/dags/{dag_id}", json={"is_paused": paused}).is_success)

    def trigger(self, dag_id):
        wait_for(lambda: self.http.get(f"/api/v2/dags/{dag_id}/tasks").is_success)
        created = self.http.post(f"/api/v2/dags/{dag_id}/dagRuns", json={"logical_date": None})
        return Run(self, dag_id, created.raise_for_status().json()["dag_run_id"])

    def run(self, dag_id):
        return self.trigger(dag_id).wait()


class Run:
    def __init__(self, api, dag_id, run_id):
        self.api, self.dag_id, self.id = api, dag_id, run_id
        self.path = f"dags/{dag_id}/dagRuns/{run_id}"

    @property
    def state(self):
        return self.api.get(self.path)["state"]

    def wait(self):
        wait_for(lambda: self.state in ("success", "failed"), seconds=1800, pause=1)
        return self

    def instances(self):
        return self.api.get(f"{self.path}/taskInstances", limit=100)["task_instances"]

    def tasks(self, state):
        return {task["task_id"] for task in self.instances() if task["state"] == state}

    def output(self, task_id, key="return_value", map_index=-1):
        return self.api.get(f"{self.path}/taskInstances/{task_id}/xcomEntries/{key}", map_index=map_index)[
            "value"
        ]


@contextmanager
def running_airflow(mailroom, home, dags, **env):
    """Yields the servers and a logged-in client. `mailroom` is an opened Mailroom."""
    with LocalAirflow(environment(mailroom, home, dags) | env, free_port()) as airflow:
        airflow.start()
        yield airflow, Api(airflow.url, USER, airflow.password)

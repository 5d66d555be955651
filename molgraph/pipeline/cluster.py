"""Joins a Ray cluster, or starts a private one that knows no address but loopback."""

import logging
import os
import secrets
import signal
import subprocess
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from unittest.mock import patch

import psutil
import ray
from ray._private import ray_constants
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from molgraph.pipeline.errors import JobError, describe


@contextmanager
def connect(address: str | None) -> Iterator[bool]:
    """Yields whether the cluster may grow. A Ray that the caller has initialised is used as it is, and left running."""
    if ray.is_initialized():
        yield True
        return
    with nullcontext() if address else loopback_only():
        try:
            _initialise(address or "local")
            with nullcontext() if address else _undertaker():
                yield bool(address)
        finally:
            ray.shutdown()


def _initialise(address: str) -> None:
    on_sigterm, on_exception = signal.getsignal(signal.SIGTERM), sys.excepthook
    try:
        ray.init(address, include_dashboard=False, logging_level=logging.ERROR, log_to_driver=False)
    except Exception as error:
        raise JobError(f"Cannot use Ray at {address}: {describe(error)}") from error
    finally:  # Ray takes both for itself.
        sys.excepthook = on_exception
        if threading.current_thread() is threading.main_thread():
            signal.signal(signal.SIGTERM, on_sigterm)


@contextmanager
def loopback_only() -> Iterator[None]:
    """Ray nodes started within contact no other machine, and keep out of the user's home."""
    environment = {
        ray_constants.ENABLE_RAY_CLUSTERS_ENV_VAR: "0",  # Listens on loopback only.
        "RAY_USAGE_STATS_ENABLED": "0",
        "RAY_AUTH_MODE": "token",
        "RAY_AUTH_TOKEN": secrets.token_hex(),  # Or Ray would save one in the user's home.
        "RAY_worker_niceness": "0",  # Or other programs would starve the job.
        "RAY_prestart_worker_first_driver": "0",  # Or a small job would wait for a process on every core.
        "RAY_enable_worker_prestart": "0",
        "RAY_raylet_client_connect_timeout_milliseconds": "20",  # Or the raylet would sleep a second as it starts.
        "RAY_raylet_client_num_connect_attempts": "1500",
    }
    with ExitStack() as stack:
        stack.callback(AuthenticationTokenLoader.instance().reset_cache)
        stack.enter_context(patch.dict(os.environ, environment))
        AuthenticationTokenLoader.instance().reset_cache()
        stack.enter_context(patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False))
        stack.enter_context(patch.object(ray_constants, "RAY_ENABLE_UV_RUN_RUNTIME_ENV", False))
        # The API server asks cloud metadata addresses where it runs, and Ray has no switch for that. The two
        # monitors serve autoscaling and the relay of logs, and would only delay the start.
        for process in ("api_server", "monitor", "log_monitor"):
            stack.enter_context(patch.object(Node, f"start_{process}"))
        yield


@contextmanager
def _undertaker() -> Iterator[None]:
    """If this process is killed, Ray dies with it, but the raylet's two agents would linger for a minute."""
    raylets = [child for child in psutil.Process().children() if child.name() == "raylet"]
    agents = [str(agent.pid) for raylet in raylets for agent in raylet.children()]
    command = ["/bin/sh", "-c", 'read never; kill -9 "$@"', "undertaker", *agents]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stderr=subprocess.DEVNULL, start_new_session=True) as shell:
        try:
            yield
        finally:
            shell.kill()

"""Joins a Ray cluster, or starts a private one that knows no address but loopback."""

import logging
import os
import secrets
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from typing import Any
from unittest.mock import patch

import ray
from ray._private import ray_constants
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]
from ray.exceptions import RayError

from molgraph.pipeline.errors import JobError

_QUIET: dict[str, Any] = {"logging_level": logging.ERROR, "log_to_driver": False}


@contextmanager
def connect(address: str | None) -> Iterator[bool]:
    """Yields whether the cluster may grow. A Ray that the caller has initialised is used as it is, and left running."""
    if ray.is_initialized():
        yield True
        return
    with ExitStack() as stack:
        if threading.current_thread() is threading.main_thread():  # Ray takes over both of these.
            stack.callback(signal.signal, signal.SIGTERM, signal.getsignal(signal.SIGTERM))
        stack.callback(setattr, sys, "excepthook", sys.excepthook)
        stack.enter_context(_joined(address) if address else _private())
        yield bool(address)


@contextmanager
def _joined(address: str) -> Iterator[None]:
    try:
        ray.init(address, **_QUIET)
    except (ConnectionError, ValueError, RuntimeError, RayError) as error:
        raise JobError(f"Cannot join the Ray cluster at {address}: {error}") from error
    try:
        yield
    finally:
        ray.shutdown()


@contextmanager
def _private() -> Iterator[None]:
    with loopback_only():
        try:
            ray.init("local", include_dashboard=False, **_QUIET)
            yield
        finally:
            ray.shutdown()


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

"""Joins a Ray cluster, or starts a private one that knows no address but loopback."""

import logging
import os
import secrets
import signal
import sys
import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, nullcontext
from unittest.mock import patch

import ray
from ray._private import ray_constants, services, utils
from ray._private.node import Node
from ray._raylet import AuthenticationTokenLoader  # type: ignore[attr-defined]

from molgraph.pipeline.errors import JobError, describe

_AGENTS_PORTS = {
    ray_constants.PROCESS_TYPE_DASHBOARD_AGENT: ("metrics_agent", "metrics_export", "dashboard_agent_listen"),
    ray_constants.PROCESS_TYPE_RUNTIME_ENV_AGENT: ("runtime_env_agent",),
}
# The raylet waits for a file for each port, in which -1 says that it is not in use. Its end closes the agent's input.
_IDLE_AGENT = (
    "trap '' INT;"  # Ctrl-C is for the job, which needs Ray while it stops.
    "for option; do case $option in --session-dir=*) folder=${option#*=};; --node-id=*) node=${option#*=};; esac; done;"
    'for port in PORTS; do file="$folder/${port}_port_$node"; printf -- -1 > "$file~"; mv "$file~" "$file"; done;'
    "read never"
)


@contextmanager
def connect(address: str | None, with_agents: bool = False) -> Iterator[bool]:
    """Yields whether the cluster may grow. A Ray that the caller has initialised is used as it is, and left running."""
    if ray.is_initialized():
        yield True
        return
    with nullcontext() if address else loopback_only(with_agents):
        try:
            _initialise(address or "local")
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
def loopback_only(with_agents: bool = False) -> Iterator[None]:
    """Ray nodes started within contact no other machine, and keep out of the user's home. Ray Train needs agents."""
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
        if not with_agents:
            command = "_build_python_executable_command_memory_profileable"
            stack.enter_context(patch.object(services, command, _idle_agent))
            stack.enter_context(patch.object(utils, "get_dashboard_dependency_error"))  # It imports a web server.
        yield


def _idle_agent(component: str, *_: object) -> list[str]:
    """What a raylet starts in place of its two agents, which serve only dashboards and runtime environments.

    They would cost more than the rest of Ray together, and outlive a killed job by a minute.
    """
    ports = _AGENTS_PORTS[component]
    return ["/bin/sh", "-c", _IDLE_AGENT.replace("PORTS", " ".join(ports)), component]

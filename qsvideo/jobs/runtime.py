"""Starting Ray on loopback only, or joining a cluster that the user names."""

import logging
import os
import socket
import tempfile
import warnings
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import Any, NamedTuple
from unittest import mock

from qsvideo.jobs.janitor import janitor
from qsvideo.schemas.cores import usable_cores
from qsvideo.schemas.errors import QsvideoError

_QUIET = {
    "RAY_USAGE_STATS_ENABLED": "0",
    "RAY_ENABLE_UV_RUN_RUNTIME_ENV": "0",
    "RAY_ACCEL_ENV_VAR_OVERRIDE_ON_ZERO": "0",
}
# At Ray's own niceness of 15, workers all but stop beside any busy program, and then look hung.
_LOCAL = {"RAY_ENABLE_WINDOWS_OR_OSX_CLUSTER": "0", "RAY_worker_niceness": "0"}
_INIT = {"logging_level": logging.CRITICAL, "log_to_driver": False}
# Segments only pass through the object store; by default it would take a third of the memory.
_OBJECT_STORE_BYTES_PER_CORE = 64 << 20


class Capacity(NamedTuple):
    cores: int
    gpus: int
    smallest_node: int  # its cores


class _Shared:
    """The Ray that this process started, kept while any of its jobs runs."""

    users = 0
    exits = ExitStack()


@contextmanager
def ray_session(address: str | None, workers: int | None) -> Iterator[Capacity]:
    """A Ray that the calling program started itself is used as it is, and left running."""
    # Ray forks only to execute its programs at once, which is safe.
    warnings.filterwarnings("ignore", "lance is not fork-safe")
    with mock.patch.dict(os.environ, _QUIET if address else _QUIET | _LOCAL):
        import ray

        if not ray.is_initialized():
            _Shared.exits.enter_context(_joined(ray, address) if address else _local(ray))
    _Shared.users += 1
    try:
        yield _capacity(ray, workers)
    finally:
        _Shared.users -= 1
        if not _Shared.users:
            _Shared.exits.close()


@contextmanager
def _local(ray: Any) -> Iterator[None]:
    from ray._private import node, ray_constants, utils

    _make_token_quietly()
    cores = max(1, min(utils.get_num_cpus(), usable_cores()))
    # Ray's socket paths may have 107 bytes, which a long TMPDIR would pass.
    folder = tempfile.mkdtemp(prefix="qsvideo-", dir="/tmp" if len(tempfile.gettempdir()) > 20 else None)
    with (
        janitor(folder),
        # Ray reads this from the environment at import, which may have happened before.
        mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", False),
        # Even with the dashboard off, this server starts and asks cloud metadata addresses.
        mock.patch.object(node.Node, "start_api_server"),
        # Two processes that only a cluster which scales, or which shows its logs, needs.
        mock.patch.object(node.Node, "start_monitor"),
        mock.patch.object(node.Node, "start_log_monitor"),
    ):
        try:
            _start(
                ray,
                address="local",
                include_dashboard=False,
                num_cpus=cores,
                object_store_memory=_OBJECT_STORE_BYTES_PER_CORE * (cores + 2),
                _temp_dir=folder,
                # Nothing restarts a local control server, so its processes need not wait a minute for it.
                _system_config={"gcs_rpc_server_reconnect_timeout_s": 10},
            )
            yield
        finally:
            ray.shutdown()


def _start(ray: Any, **options: Any) -> None:
    try:
        ray.init(**options, **_INIT)
    except Exception as error:
        raise QsvideoError(
            f"Ray did not start ({_cause(error)}). Check that memory and /tmp have room, then run again."
        ) from error


def _cause(error: Exception) -> str:
    return str(error).strip().partition("\n")[0].rstrip(".")


def _make_token_quietly() -> None:
    """Ray's C++ announces a new token on stderr, before any log level applies."""
    from ray._private.authentication.authentication_token_setup import ensure_token_if_auth_enabled

    stderr = os.dup(2)
    try:
        with Path(os.devnull).open("w") as nowhere:
            os.dup2(nowhere.fileno(), 2)
            ensure_token_if_auth_enabled()
    finally:
        os.dup2(stderr, 2)
        os.close(stderr)


@contextmanager
def _joined(ray: Any, address: str) -> Iterator[None]:
    from ray._private import ray_constants

    try:
        if address != "auto":
            # Ray itself would retry a wrong address for minutes.
            host, _, port = address.rpartition(":")
            socket.create_connection((host.strip("[]"), int(port)), timeout=10).close()
        with mock.patch.object(ray_constants, "ENABLE_RAY_CLUSTER", True):
            ray.init(address=address, **_INIT)
    except Exception as error:
        raise QsvideoError(
            f"Cannot join the Ray cluster at {address} ({_cause(error)}). "
            "Run this on one of its nodes, and give --ray-address the head's HOST:PORT, or auto."
        ) from error
    try:
        yield
    finally:
        ray.shutdown()


def _capacity(ray: Any, workers: int | None) -> Capacity:
    nodes = [node["Resources"] for node in ray.nodes() if node["Alive"]]
    by_node = [cores for node in nodes if (cores := int(node.get("CPU", 0)))] or [1]
    gpus = int(sum(node.get("GPU", 0) for node in nodes))
    cores = min(sum(by_node), workers or sum(by_node))
    return Capacity(cores, min(gpus, workers or gpus), min(cores, *by_node))

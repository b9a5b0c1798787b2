"""Real Ray and real workers, started once for this folder: starting them takes seconds."""

from contextlib import ExitStack
from functools import cache
from pathlib import Path
from unittest import mock

import pytest
from click.testing import CliRunner

from qsvideo import Archive
from qsvideo.cli import main
from qsvideo.jobs import index_file
from qsvideo.jobs.index_workers import start_pools
from qsvideo.jobs.loop import run_job
from qsvideo.jobs.runtime import ray_session
from qsvideo.models.encoder_source import describe_encoder

_exits = ExitStack()


async def _call(function, *arguments):
    return function(*arguments)


@cache
def _shared_pools(encoder):
    capacity = run_job(_call(_exits.enter_context, ray_session(None, 2)))
    pools = start_pools(capacity, describe_encoder(str(encoder)), "pyav")
    for pool in pools:
        _exits.callback(pool.close)
        pool.close = mock.Mock()
    _exits.callback(_shared_pools.cache_clear)
    return list(pools)


def pytest_runtest_teardown(nextitem):
    """The encoder holds Ray's cores, which tests in other folders need."""
    if nextitem is None or nextitem.path.parent != Path(__file__).parent:
        run_job(_call(_exits.close))


@pytest.fixture
def pools(encoder, monkeypatch):
    """The decoders and the encoders that every run in this test gets."""
    pools = _shared_pools(encoder).copy()
    monkeypatch.setattr(index_file, "start_pools", lambda *_: pools)
    return pools


@pytest.fixture
def footage(tmp_path):
    (tmp_path / "footage").mkdir()
    return tmp_path / "footage"


@pytest.fixture
def archive(tmp_path, encoder, pools):
    """A database that does not exist yet."""
    return Archive(tmp_path / "db", encoder=encoder)


@pytest.fixture
def cli(archive, encoder):
    named = ["--db", archive.location, "--encoder", str(encoder)]
    return lambda *words, **options: CliRunner().invoke(
        main, [*map(str, words), *named], catch_exceptions=False, **options
    )

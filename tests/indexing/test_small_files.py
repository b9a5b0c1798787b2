"""Small files share their commits, and must end as they would one by one."""

import asyncio
import random
import shutil
from unittest import mock

import pytest
from runs import outcomes, stored
from videos import random_video

from qsvideo import Archive
from qsvideo.jobs import index_file
from qsvideo.jobs.grouped import Grouped
from qsvideo.jobs.loop import side_by_side
from qsvideo.store.database import Database


def test_many_at_once_equal_one_by_one(archive, footage, tmp_path, encoder):
    for seed in range(24):
        random_video(footage / f"{seed:02}.mp4", 1 + seed % 3, seed)
    shutil.copy2(footage / "07.mp4", footage / "07b.mp4")
    (footage / "08b.mp4").write_text("not a video")
    report = outcomes(archive.index(footage))
    assert report.pop("08b.mp4")[0] == "failed"
    assert sum(embedded for *_, embedded in report.values()) == 48
    assert Database(archive.location)["videos"].open().version < 24

    with mock.patch.object(index_file.FileIndexer, "width", 1):
        Archive(tmp_path / "alone", encoder=encoder).index(footage)
    assert stored(archive.location) == stored(tmp_path / "alone")


def test_a_small_file_does_not_let_many_large_ones_start_at_once():
    under_way, counts = set(), []

    async def index(number):
        under_way.add(number)
        counts.append(len(under_way))
        await asyncio.sleep(0.01)
        under_way.remove(number)

    # Only file 0 is small.
    asyncio.run(side_by_side(map(index, range(12)), lambda: 3 if any(under_way) else 24))
    assert (len(counts), max(counts)) == (12, 3)


@pytest.mark.parametrize("seed", range(5))
def test_each_item_is_worked_once_and_its_caller_gets_its_group(seed):
    chance, groups = random.Random(seed), []
    grouped = Grouped(lambda items: groups.append(items) or items, lambda: chance.choice((0, 0.005)))

    async def call(item):
        await asyncio.sleep(chance.random() * 0.02)
        assert item in await grouped(item)

    async def call_all():
        await asyncio.gather(*map(call, range(100)))

    asyncio.run(call_all())
    assert sorted(item for group in groups for item in group) == list(range(100))
    assert len(groups) < 100


def test_a_failure_reaches_every_caller_of_its_group_and_no_later_one():
    grouped = Grouped(lambda items: 6 // min(items), lambda: 0)

    async def calls():
        return await asyncio.gather(grouped(0), grouped(1), return_exceptions=True), await grouped(2)

    failures, later = asyncio.run(calls())
    assert [type(failure) for failure in failures] == [ZeroDivisionError] * 2 and later == 3

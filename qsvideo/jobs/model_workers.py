"""Running many calls on workers that each hold the models and write to the database themselves."""

import socket
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any

from qsvideo.jobs.loop import run_job, side_by_side
from qsvideo.jobs.runtime import Capacity, ray_session
from qsvideo.jobs.watched import TRIES, Watched, WorkerLostError
from qsvideo.query.asker import Asker
from qsvideo.schemas.errors import DatabaseError, QsvideoError
from qsvideo.schemas.index_options import Cluster
from qsvideo.schemas.library import EncoderRecord
from qsvideo.schemas.progress import OnProgress, Progress
from qsvideo.store.database import Database

# A call may have to load or download a large model before it first ticks.
PATIENCE = 60

Call = tuple[Any, ...]  # a method's arguments
Size = Callable[[Call], int]


def _one(call: Call) -> int:
    return 1


class AskerWorker(Watched):
    def prepare(self, location: str, encoder: EncoderRecord) -> None:
        self.database = Database(location)
        if not self.database.exists():
            raise DatabaseError(
                f"The worker on {socket.gethostname()} cannot see the database {location}. "
                "Mount it at the same path on every node, or put it on S3."
            )
        self.asker = Asker(self.database, lambda: encoder, lambda _: self.tick())


@dataclass(frozen=True)
class ModelJob:
    database: Database
    encoder: EncoderRecord
    cluster: Cluster
    progress: OnProgress
    worker_a_core: bool = False  # for work that holds no large model, and is mostly Python

    def run(
        self, worker: type[AskerWorker], method: str, calls: Sequence[Call], label: str, size: Size = _one
    ) -> list[Any]:
        """Each call's result, in order. `label` takes the work done and in all, as `size` counts a call."""
        return run_job(self.run_async(worker, method, calls, label, size)) if calls else []

    async def run_async(
        self, worker: type, method: str, calls: Sequence[Call], label: str, size: Size = _one
    ) -> list[Any]:
        results: dict[int, Any] = {}
        done, total = 0, sum(map(size, calls))
        self.progress(Progress(label.format(done, total), 0.0))
        with ray_session(self.cluster.ray_address, self.cluster.workers) as capacity:
            from qsvideo.jobs.pool import Pool

            count, resources = self._workers(capacity)
            pool = Pool(worker, self.database.root, self.encoder, size=count, patience=PATIENCE, **resources)

            async def call(number: int) -> None:
                nonlocal done
                results[number] = await pool.call(method, *calls[number])
                done += size(calls[number])
                self.progress(Progress(label.format(done, total), done / total))

            try:
                await side_by_side(map(call, range(len(calls))), lambda: pool.size + 1)
            except WorkerLostError as error:
                raise QsvideoError(
                    f"A worker {error}, {TRIES} times. Free some memory or use a smaller model, "
                    "then run the command again: finished work is kept."
                ) from error
            finally:
                pool.close()
        return [results[number] for number in range(len(calls))]

    def _workers(self, capacity: Capacity) -> tuple[int, dict[str, Any]]:
        """How many, and what each reserves. Large models get one copy for each GPU, or else each machine."""
        if self.worker_a_core:
            return capacity.cores, {"num_cpus": 1}
        if capacity.gpus:
            return capacity.gpus, {"num_gpus": 1, "num_cpus": 1}
        return capacity.cores // capacity.smallest_node, {"num_cpus": capacity.smallest_node}

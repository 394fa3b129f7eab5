"""Where tasks run: our own threads, the user's executor or a Dask cluster."""

import os
import sys
from collections.abc import Callable
from concurrent.futures import Executor, Future, ThreadPoolExecutor
from dataclasses import dataclass
from typing import TYPE_CHECKING, Any, Self

from estrella.core.errors import InputError, brief
from estrella.engine.budget import whole_number

if TYPE_CHECKING:
    from estrella.engine.scaling.parcel import Parcel

MOST_THREADS = 1024


def cores() -> int:
    """Count the cores that this process may run on."""
    if hasattr(os, "sched_getaffinity"):
        return len(os.sched_getaffinity(0))
    return os.cpu_count() or 1


def checked_workers(workers: object) -> int | None:
    """Return what `workers=` asks for, which is None if it is left to us."""
    return None if workers is None else whole_number(workers, "workers", least=1)


@dataclass(frozen=True)
class Share:
    """The `workers=` of a search in a batch, which grows when others have finished."""

    most: int = 1
    now: Callable[[], int] = lambda: 1


class Pool:
    """What `workers=` and `executor=` ask for. Nothing starts until a task is given.

    Use it in a `with` statement, which ends our own threads, never the user's.

    Attributes:
        shared: Whether they run in this process, and so see its memory.
        asked: Whether the user gave either keyword.
    """

    def __init__(self, workers: object = None, executor: object = None) -> None:
        self._share = workers if isinstance(workers, Share) else None
        count = None if self._share else checked_workers(workers)
        self.asked = count is not None or executor is not None
        self.shared = executor is None or isinstance(executor, ThreadPoolExecutor)
        self._own, self._executor = executor is None, None
        if executor is None:
            size = self._share.most if self._share else count or cores()
            self._most = min(size, MOST_THREADS)
        else:
            self._executor, size = _adopt(executor)
            self._most = count or size
        self._parcel: tuple[object, Parcel] | None = None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close(wait=exception[0] is None)

    def close(self, wait: bool = True) -> None:
        """End our own threads."""
        if self._own and self._executor:
            self._executor.shutdown(wait, cancel_futures=True)
            self._executor = None

    @property
    def workers(self) -> int:
        """The number of tasks that should run at once."""
        return self._share.now() if self._share else self._most

    @property
    def executor(self) -> Executor:
        self._executor = self._executor or ThreadPoolExecutor(self._most, "estrella")
        return self._executor

    def submit(self, task: Callable[..., Any], cargo: Any, *args: Any) -> Future[Any]:
        """Start `task(cargo, *args)`. The cargo is a problem, or anything as heavy.

        While it stays the same object it is packed only once, and each worker process
        unpacks it only once.
        """
        if self.shared:
            return self.executor.submit(task, cargo, *args)
        from estrella.engine.scaling.parcel import Parcel

        if self._parcel is None or self._parcel[0] is not cargo:
            self._parcel = cargo, Parcel(cargo)
        return self._parcel[1].send(self.executor, task, args)


def _adopt(executor: Any) -> tuple[Executor, int]:
    """Return the user's executor, and how many tasks it can run at once."""
    if isinstance(executor, Executor):
        return executor, getattr(executor, "_max_workers", None) or cores()
    dask = sys.modules.get("distributed")  # Whoever has a client has imported it.
    if not dask or not isinstance(executor, dask.Client):
        raise InputError(
            "executor must be a concurrent.futures.Executor or a Dask Client, "
            f"not {brief(executor)}."
        )
    if executor.status != "running":
        raise InputError(f"The Dask client is {executor.status}.")
    # A cluster that grows on demand has no workers until it has tasks.
    size = sum(executor.nthreads().values()) or cores()
    return executor.get_executor(pure=False), size

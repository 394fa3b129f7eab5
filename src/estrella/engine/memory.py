"""How much memory there is, and how much Python objects take."""

import functools
import gc
import sys
from collections.abc import Iterable
from pathlib import Path
from types import FunctionType, ModuleType

DICT_ITEM_BYTES = 110
"""While it is resized, a dict holds both of its tables."""

_CGROUPS = Path("/sys/fs/cgroup")


def available_memory() -> int:
    """Return the bytes that this process can take and not be refused or killed."""
    import psutil  # Small searches never ask, and start sooner without it.

    spare = [psutil.virtual_memory().available]
    if sys.platform == "linux":
        process = psutil.Process()
        used = process.memory_info()
        caps = (psutil.RLIMIT_AS, used.vms), (psutil.RLIMIT_DATA, used.data)
        for resource, in_use in caps:
            if (cap := process.rlimit(resource)[0]) != psutil.RLIM_INFINITY:
                spare.append(cap - in_use)
        spare += [cap - used.rss for cap in _container_caps()]
    return max(0, int(min(spare)))


@functools.cache
def _container_caps() -> list[int]:
    """Return the limits of this process's control groups, which psutil does not see."""
    caps = []
    membership = Path("/proc/self/cgroup")
    for line in membership.read_text().splitlines() if membership.exists() else []:
        group = Path(line.split(":", 2)[2].lstrip("/"))
        for folder in (group, *group.parents):
            version_1 = _CGROUPS / "memory" / folder / "memory.limit_in_bytes"
            for file in (_CGROUPS / folder / "memory.max", version_1):
                if file.exists() and (cap := file.read_text().strip()).isdigit():
                    caps.append(int(cap))
    return caps


def unseen_bytes(objects: Iterable[object], seen: set[int]) -> int:
    """Add up the objects, and all they refer to, that are not yet in `seen`."""
    total, pending = 0, list(objects)
    while pending:
        item = pending.pop()
        if id(item) in seen or isinstance(item, type | ModuleType | FunctionType):
            continue
        seen.add(id(item))
        total += -(-sys.getsizeof(item) // 16) * 16  # The allocator rounds up.
        pending += gc.get_referents(item)
    return total

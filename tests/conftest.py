import multiprocessing
import signal
from concurrent.futures import ProcessPoolExecutor

import pytest


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_interrupts():
    """A background job ignores SIGINT, and the tests of Ctrl-C would never end."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def compile(request):
    return request.param


@pytest.fixture(scope="session")
def cluster():
    """The client of a Dask cluster of two worker processes on loopback."""
    from distributed import Client, LocalCluster

    shape = {"n_workers": 2, "threads_per_worker": 1, "memory_limit": 0}
    local = {"host": "127.0.0.1", "dashboard_address": None}
    http = {"scheduler_kwargs": {"dashboard_address": "127.0.0.1:0"}}
    with (
        LocalCluster(**shape, **local, **http) as machines,
        Client(machines, set_as_default=False) as client,
    ):
        yield client


@pytest.fixture(scope="session")
def processes():
    """Two worker processes that inherit nothing from this one's memory."""
    with ProcessPoolExecutor(2, multiprocessing.get_context("spawn")) as executor:
        yield executor

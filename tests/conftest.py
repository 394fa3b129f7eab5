import signal

import pytest


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Keep the tests' kernels and tables out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ESTRELLA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(scope="session", autouse=True)
def _ctrl_c_interrupts():
    """A background job ignores SIGINT, and the tests of Ctrl-C would never end."""
    inherited = signal.signal(signal.SIGINT, signal.default_int_handler)
    yield
    signal.signal(signal.SIGINT, inherited)


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def compile(request):
    return request.param

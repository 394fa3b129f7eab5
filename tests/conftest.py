import pytest


@pytest.fixture(scope="session", autouse=True)
def _private_cache(tmp_path_factory):
    """Keep the tests' kernels and tables out of the user's cache."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("ESTRELLA_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield


@pytest.fixture(params=[False, True], ids=["interpreted", "compiled"])
def compile(request):
    return request.param

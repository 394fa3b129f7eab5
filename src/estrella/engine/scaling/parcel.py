"""Problems and results on their way between processes."""

import functools
import hashlib
import io
import pickle
import sys
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Executor, Future
from types import FunctionType
from typing import Any

import cloudpickle

from estrella.core.errors import InputError
from estrella.engine.scaling.fingerprint import CACHED_FUNCTION, is_users

_LIGHT = 1 << 16
"""More bytes than this go only to a worker that has said that it lacks them."""
_MOST_KEPT = 4

_kept: dict[str, Any] = {}
"""What this worker process has unpacked, oldest first."""
_lock = threading.RLock()


class Parcel:
    """A value that is packed once, however many tasks need it."""

    def __init__(self, cargo: Any) -> None:
        self._data = pack(cargo, "The problem")
        self._key = hashlib.sha256(self._data).hexdigest()

    def send(
        self, executor: Executor, task: Callable[..., Any], args: tuple[Any, ...]
    ) -> Future[Any]:
        """Start `task(cargo, *args)` in another process."""
        call, answer = pack((task, args), "A task"), Future[Any]()

        def post(data: bytes | None) -> None:
            sent = executor.submit(_work, self._key, data, call)
            answer.add_done_callback(lambda _: sent.cancel())
            sent.add_done_callback(receive)

        def receive(sent: Future[bytes | None]) -> None:
            try:
                if (reply := sent.result()) is None and not answer.cancelled():
                    return post(self._data)
                value, failure = pickle.loads(reply or b"")
            except BaseException as error:  # Any would end the executor's own thread.
                value, failure = None, error
            if not answer.set_running_or_notify_cancel():
                return None
            if failure is not None:
                return answer.set_exception(failure)
            return answer.set_result(value)

        post(self._data if len(self._data) <= _LIGHT else None)
        return answer


def _work(key: str, data: bytes | None, call: bytes) -> bytes | None:
    """Run a task on a worker, or return None if the cargo must be sent."""
    with _lock:
        if key not in _kept:
            if data is None:
                return None
            _kept[key] = _unpack(data)
        cargo = _kept[key] = _kept.pop(key)
        if len(_kept) > _MOST_KEPT:
            del _kept[next(iter(_kept))]
    task, args = _unpack(call)
    outcome: tuple[Any, Exception | None]
    try:
        outcome = task(cargo, *args), None
    except Exception as error:  # Its class may be one that only cloudpickle can send.
        outcome = None, error
    return pack(outcome, "The result")


def _unpack(data: bytes) -> Any:
    try:
        return pickle.loads(data)
    except (ImportError, AttributeError) as error:
        raise InputError(
            f"A worker cannot rebuild the problem ({error}); install the same "
            "packages there as here."
        ) from None


def pack(value: Any, what: str) -> bytes:
    """Pickle anything, with the code of scripts, which a worker could not import."""
    with _lock:
        scripts = [
            module
            for name, module in list(sys.modules.items())
            if "." not in name and _is_script(name, module)
        ]
        for module in scripts:
            cloudpickle.register_pickle_by_value(module)
        try:
            _Pickler(file := io.BytesIO()).dump(value)
        except Exception as error:
            raise InputError(
                f"{what} cannot be sent to another process ({error}); use workers= "
                "in place of executor=."
            ) from None
        finally:
            for module in scripts:
                cloudpickle.unregister_pickle_by_value(module)
    return file.getvalue()


@functools.cache
def _is_script(name: str, module: Any) -> bool:
    """Tell whether a module is a loose file of the user's, outside any package."""
    facts = getattr(module, "__dict__", {})
    loose = facts.get("__name__") == name != "__main__" and "__path__" not in facts
    registered = name in cloudpickle.list_registry_pickle_by_value()
    return loose and not registered and is_users(facts)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if type(value) is CACHED_FUNCTION:  # Pickle would only name it.
            function = value.__wrapped__
            if is_users(getattr(function, "__globals__", {})):
                return _cached, (function, value.cache_parameters())
        kind: Any = type(value)
        raised = isinstance(value, Exception) and value.__traceback__
        if raised and kind.__reduce__ is Exception.__reduce__:
            # Pickle would drop its traceback, and give `args` to any constructor.
            lines = "".join(traceback.format_exception(value))
            state = vars(value) | {"__cause__": Exception(f"On a worker:\n{lines}")}
            return _error, (kind, value.args), state
        return super().reducer_override(value)


def _error(kind: type[Exception], args: tuple[Any, ...]) -> Exception:
    is_plain = not isinstance(kind.__init__, FunctionType)
    return kind(*args) if is_plain else kind.__new__(kind, *args)


def _cached(function: Any, parameters: dict[str, Any]) -> Any:
    return functools.lru_cache(**parameters)(function)

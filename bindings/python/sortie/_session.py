"""A loaded scenario, and the calls into C that are made on it."""

import json
import os
import weakref
from collections.abc import Callable, Iterable, Mapping
from concurrent.futures import ThreadPoolExecutor
from ctypes import c_char_p
from typing import Any

from ._errors import BadInput, Error, whole
from ._library import HERE, library
from ._planner import Callback, Planner

Scenario = str | os.PathLike[str] | Mapping[str, Any]
"""The name of a shipped scenario, a path, or what a file would hold."""

Changes = Mapping[str, Any] | Iterable[str] | None
"""{"slip": 0.1, "sams.*.kill*": 2}, or ["slip=0.1", "sams.*.kill*=2"]."""

MAX_SEED = 2**63 - 1
MAX_EPISODE = 10**15
_BAD_INPUT = 2


def scenarios() -> list[str]:
    """The names of the shipped scenarios."""
    return sorted(path.stem for path in (HERE / "scenarios").glob("*.json"))


def encode(text: str | os.PathLike[str] | None) -> bytes | None:
    encoded = None if text is None else os.fsencode(text)
    if encoded and b"\0" in encoded:
        raise BadInput(f"{text!r} holds a null character")
    return encoded


def encode_spec(spec: str | os.PathLike[str] | None) -> bytes | None:
    """A plug-in's path needs a slash, and pathlib drops a leading "./"."""
    if isinstance(spec, os.PathLike) and "/" not in os.fspath(spec):
        return encode(f"./{os.fspath(spec)}")
    return encode(spec)


def _plain(value: Any) -> Any:
    if not hasattr(value, "tolist"):  # as NumPy's numbers and arrays have
        raise BadInput(f"a scenario cannot hold {value!r}")
    return value.tolist()


def _source(scenario: Scenario) -> tuple[bytes | None, bytes | None]:
    """A path and no text, or a name for messages and the text."""
    if isinstance(scenario, Mapping):
        return b"<dict>", json.dumps(dict(scenario), default=_plain).encode()
    name = os.fspath(scenario)
    if not os.path.exists(name) and name.removesuffix(".json") in scenarios():
        return encode(HERE / "scenarios" / (name.removesuffix(".json") + ".json")), None
    return encode(name), None


def _changes(changes: Changes) -> Any:
    if isinstance(changes, Mapping):
        changes = [
            f"{path}={value if isinstance(value, str) else json.dumps(value, default=_plain)}"
            for path, value in changes.items()
        ]
    texts = [encode(text) for text in ([changes] if isinstance(changes, str) else changes or [])]
    return (c_char_p * (len(texts) + 1))(*texts)


class Handle:
    """An object in C, which is closed when this goes. The handles that it `needs` outlive it.

    What a finalizer holds is never collected, so it holds nothing of the user's, such as a planner
    that refers back to its environment."""

    def __init__(self, address: int, close: Callable[[int], None], *needs: "Handle") -> None:
        self._as_parameter_ = address  # what ctypes passes
        finalizer: Any = weakref.finalize(self, lambda *_: close(address), *needs)
        finalizer.atexit = False  # another thread may still be using it


class Session:
    def __init__(
        self,
        scenario: Scenario,
        set: Changes = None,
        believe: Changes = None,
        seed: int = 1,
        threads: int | None = None,
        memory: int | None = None,
    ) -> None:
        self._callback: Callback | None = None
        address = library.sortie_session_open(*_source(scenario), _changes(set), _changes(believe))
        if not address:
            raise MemoryError
        self.handle = Handle(address, library.sortie_session_close)
        self.check(library.sortie_session_status(self.handle) == 0)
        library.sortie_session_configure(
            self.handle,
            whole("seed", seed, 0, MAX_SEED),
            0 if threads is None else whole("threads", threads, 1, 4096),
            0 if memory is None else whole("memory", memory, 1, 2**60),
        )

    def name(self, planner: str | os.PathLike[str] | Planner | None) -> bytes | None:
        """The planner's spec. A function is listed under the name "python"."""
        if not callable(planner):
            return encode_spec(planner)
        callback = self._callback = Callback(planner)
        self.check(
            library.sortie_session_add_planner(self.handle, callback.question, callback.answer)
        )
        return b"python"

    def check(self, result: Any) -> Any:
        """Passes on the result of a call, or raises the reason why it failed."""
        raised = self._callback.raised if self._callback else []
        if (result or result == b"") and not raised:
            return result
        status = library.sortie_session_status(self.handle)
        message = library.sortie_session_error(self.handle).decode(errors="replace")
        library.sortie_session_clear(self.handle)
        raise raised.pop() if raised else (BadInput if status == _BAD_INPUT else Error)(message)

    def call(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Makes a call that may take long, and stops it on Ctrl-C. If it fails after useful work,
        the exception has that as `partial`."""
        results = []

        def make_call() -> None:
            results.append(function(self.handle, *arguments))

        try:
            if self._callback:  # it runs Python often, and its planner belongs on this thread
                make_call()
            else:
                self._wait_for(make_call)
            failed = library.sortie_session_status(self.handle) != 0
            return self.check(None if failed else results[0])
        except BaseException as error:
            if results and function is library.sortie_session_learn and results[0]:
                vars(error)["partial"] = json.loads(results[0])
            raise

    def _wait_for(self, call: Callable[[], None]) -> None:
        with ThreadPoolExecutor(1) as pool:
            try:
                pool.submit(call).result()
            except BaseException:
                library.sortie_session_stop(self.handle)
                raise

    def json(self, function: Callable[..., Any], *arguments: Any) -> dict[str, Any]:
        result: dict[str, Any] = json.loads(self.call(function, *arguments))
        return result

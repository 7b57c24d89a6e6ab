"""Handles that free themselves, and calls that raise."""

import os
import weakref
from collections.abc import Callable
from ctypes import byref, c_void_p
from typing import Any, NoReturn

from ._errors import ERRORS, ArgumentError, Error, OutOfMemoryError, warn
from ._library import NoticeHandler, library


def encode(text: str | os.PathLike[str]) -> bytes:
    if b"\0" in (encoded := os.fsencode(text)):
        raise ArgumentError(f"{text!r} holds a null character")
    return encoded


class Handle:
    """Owns an object of the library, and stands for it as an argument."""

    def __init__(self, pointer: c_void_p, destroy: Callable[[c_void_p], None]) -> None:
        self._as_parameter_ = pointer
        # What is left at exit goes with the process, since other exit handlers and daemon threads may still use it.
        weakref.finalize(self, destroy, pointer).atexit = False

    def __reduce__(self) -> NoReturn:
        raise TypeError("what lies on a device cannot be pickled; a preconditioner has save() and tocsr()")


class Context(Handle):
    """Serves one thread at a time. It costs next to nothing until it opens a device."""

    def __init__(self) -> None:
        pointer = c_void_p()
        if library.clspai_context_create(byref(pointer)):
            raise OutOfMemoryError("out of memory")
        super().__init__(pointer, library.clspai_context_destroy)
        notices: list[str] = []
        self._notices = notices
        self._notice_handler = NoticeHandler(lambda _, text: notices.append(text.decode(errors="replace")))
        library.clspai_context_set_notice_handler(self, self._notice_handler, None)

    def __enter__(self) -> "Context":
        return self

    def __exit__(self, *_: object) -> None:
        for text in self.take_notices():
            warn(text)

    def take_notices(self) -> list[str]:
        taken = self._notices.copy()
        self._notices.clear()
        return taken

    def call(self, function: Any, *arguments: object) -> None:
        if status := function(*arguments):
            raise ERRORS.get(status, Error)(library.clspai_context_message(self).decode(errors="replace"))

    def create(self, function: Any, *arguments: object, destroy: Callable[[c_void_p], None]) -> Handle:
        """Calls a function whose last argument receives a new object."""
        pointer = c_void_p()
        self.call(function, *arguments, byref(pointer))
        return Handle(pointer, destroy)

"""The library's statuses as exceptions, and its notices as warnings."""

import inspect
import warnings


class Error(Exception):
    """The base of clspai's exceptions."""


class ArgumentError(Error, ValueError):
    """A wrong call, option name or option value."""


class InputError(Error, ValueError):
    """A malformed matrix, vector or file, or one past a limit."""


class UnsuitableError(InputError):
    """A valid matrix that the method cannot take."""


class FileError(Error, OSError):
    """A file that cannot be opened, read or written."""


class DeviceError(Error, RuntimeError):
    """No OpenCL device matches, a kernel does not build, or the device fails."""


class OutOfMemoryError(Error, MemoryError):
    """Host or device memory ran out."""


class Notice(UserWarning):
    """A warning from the library, such as that rows of M were cut short."""


# By clspai_status.
ERRORS: dict[int, type[Error]] = {
    1: ArgumentError,
    2: InputError,
    3: UnsuitableError,
    4: FileError,
    5: DeviceError,
    6: DeviceError,
    7: DeviceError,
    8: OutOfMemoryError,
}


def warn(text: str) -> None:
    """Points the warning at the first caller outside this package."""
    frame, level = inspect.currentframe(), 1
    while frame and frame.f_globals.get("__package__") == __package__:
        frame, level = frame.f_back, level + 1
    warnings.warn(text, Notice, stacklevel=level)

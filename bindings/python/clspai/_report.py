"""The library's reports, in the shape of the command line's JSON."""

import functools
from ctypes import byref, c_void_p
from typing import Any

from ._context import Context
from ._library import library

NUMBERS = (bool, int, float)  # by clspai_kind; the next is text


@functools.lru_cache(maxsize=1024)
def split_name(name: bytes) -> tuple[tuple[str, ...], str]:
    *parents, leaf = name.decode().split(".")
    return tuple(parents), leaf


def with_lists(tree: Any) -> Any:
    """Turns each dict whose keys count from 0 into a list."""
    branches = {key: with_lists(value) if type(value) is dict else value for key, value in tree.items()}
    return list(branches.values()) if "0" in branches else Result(branches)


def report(context: Context, function: Any, *arguments: object) -> dict[str, Any]:
    """Calls a function whose last argument receives a report."""
    handle = c_void_p()
    context.call(function, *arguments, byref(handle))
    try:
        return dict(with_lists(tree_of(handle)))
    finally:
        library.clspai_report_destroy(handle)


def tree_of(handle: c_void_p) -> dict[str, Any]:
    tree: dict[str, Any] = {}
    for position in range(library.clspai_report_count(handle)):
        name, kind = library.clspai_report_name(handle, position), library.clspai_report_kind(handle, position)
        parents, leaf = split_name(name)
        branch = tree
        for parent in parents:
            branch = branch.setdefault(parent, {})
        if kind < len(NUMBERS):
            branch[leaf] = NUMBERS[kind](library.clspai_report_number(handle, name))
        else:
            branch[leaf] = library.clspai_report_text(handle, name).decode(errors="replace")
    return tree


class Result(dict[str, Any]):
    """A dict whose keys are attributes too."""

    def __getattr__(self, name: str) -> Any:
        if name not in self:
            raise AttributeError(name)
        return self[name]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]


class SolveResult(Result):
    """The keys of `clspai solve --json`, these among them."""

    converged: bool
    outcome: str
    iterations: int
    relative_residual: float
    scaled_residual: float
    error_estimate: float  # only where x was checked
    attempts: int
    best_attempt: int
    best_outcome: str
    solver: str
    method: str
    settings: str
    fill: float
    seconds: dict[str, float]
    columns: list[dict[str, Any]]
    levels: list[dict[str, int]]  # only of a hierarchy, as is the next
    complexity: float


class CheckResult(Result):
    """The keys under "check" in `clspai check --json`, `residual` and `settings`. It is true if the check passed."""

    passed: bool
    rows: int
    worst: float
    residual: float
    settings: str

    def __bool__(self) -> bool:
        return self.passed

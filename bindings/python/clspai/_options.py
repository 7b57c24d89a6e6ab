"""Keyword arguments as the library's options. Their names and values are the library's to judge."""

import os
from typing import Any

import numpy as np

from ._context import Context, Handle, encode
from ._library import library
from ._matrix import as_dense, import_matrix


def as_text(value: object) -> str | os.PathLike[str]:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return value if isinstance(value, os.PathLike) else str(value)


def import_options(given: dict[str, Any]) -> Handle:
    """An option that is None keeps its default."""
    with Context() as context:
        options = context.create(library.clspai_options_create, context, destroy=library.clspai_options_destroy)
        for name, value in given.items():
            if value is None:
                continue
            if name == "pattern" and not isinstance(value, str | os.PathLike):
                context.call(
                    library.clspai_options_set_pattern, context, options, import_matrix(value, with_values=False)
                )
            elif name == "null" and not isinstance(value, str | os.PathLike):
                columns = as_dense(value)
                columns = columns[:, np.newaxis] if columns.ndim == 1 else columns
                context.call(library.clspai_options_set_null, context, options, import_matrix(columns))
            else:
                context.call(library.clspai_options_set, context, options, encode(name), encode(as_text(value)))
        return options

"""Keyword arguments as the library's options. Their names and values are the library's to judge."""

import os
from typing import Any

import numpy as np
from numpy.typing import NDArray

from ._arrays import as_array
from ._context import Context, Handle, encode
from ._errors import InputError
from ._library import library
from ._matrix import SCALARS, import_matrix, packed, scalar_type


def as_text(value: object) -> str | os.PathLike[str]:
    if isinstance(value, bool | np.bool_):
        return "true" if value else "false"
    return value if isinstance(value, os.PathLike) else str(value)


def as_columns(name: str, value: Any) -> NDArray[Any]:
    """A vector is one column."""
    array = as_array(value).to_host()
    dtype = scalar_type(array.dtype, np.dtype(np.float64))
    if array.ndim not in (1, 2):
        raise InputError(f"{name} must have one or two dimensions, not the shape {array.shape}")
    return packed(array[:, np.newaxis] if array.ndim == 1 else array, dtype)


def set_option(context: Context, options: Handle, name: str, value: Any) -> None:
    if isinstance(value, str | os.PathLike) or name not in ("pattern", "null", "coordinates", "modes"):
        context.call(library.clspai_options_set, context, options, encode(name), encode(as_text(value)))
    elif name == "pattern":
        context.call(library.clspai_options_set_pattern, context, options, import_matrix(value, with_values=False))
    elif name == "null":
        context.call(library.clspai_options_set_null, context, options, import_matrix(as_columns(name, value)))
    elif name == "modes":
        modes = as_columns(name, value)
        context.call(
            library.clspai_options_set_modes, context, options, *modes.shape, SCALARS[modes.dtype], modes.ctypes
        )
    else:
        points = as_columns(name, value)
        if np.iscomplexobj(points):
            raise InputError("the coordinates are complex, but must be real")
        context.call(library.clspai_options_set_coordinates, context, options, *points.shape, points.ctypes)


def import_options(given: dict[str, Any]) -> Handle:
    """An option that is None keeps its default."""
    with Context() as context:
        options = context.create(library.clspai_options_create, context, destroy=library.clspai_options_destroy)
        for name, value in given.items():
            if value is not None:
                set_option(context, options, name, value)
        return options

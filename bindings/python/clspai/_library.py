"""The functions of clspai.h that the package calls. ctypes releases the GIL during each."""

import ctypes
import os
import sys
from ctypes import c_char_p, c_double, c_int, c_int64, c_void_p
from pathlib import Path
from typing import Any

NoticeHandler = ctypes.CFUNCTYPE(None, c_void_p, c_char_p)
ProgressHandler = ctypes.CFUNCTYPE(c_int, c_void_p, c_int, c_int, c_double)

# A letter for the result, then one for each argument.
TYPES: dict[str, Any] = {"v": None, "i": c_int, "l": c_int64, "d": c_double, "s": c_char_p, "p": c_void_p}
SIGNATURES = {
    "version": "s:",
    "context_create": "i:p",
    "context_destroy": "v:p",
    "context_message": "s:p",
    "context_set_notice_handler": "v:ppp",
    "context_set_progress_handler": "v:ppp",
    "context_open_device": "i:ps",
    "context_list_devices": "i:pp",
    "report_destroy": "v:p",
    "report_count": "i:p",
    "report_name": "s:pi",
    "report_kind": "i:pi",
    "report_number": "d:ps",
    "report_text": "s:ps",
    "matrix_create": "i:plliippipp",
    "matrix_read": "i:psp",
    "matrix_write": "i:pps",
    "matrix_destroy": "v:p",
    "matrix_rows": "l:p",
    "matrix_cols": "l:p",
    "matrix_entries": "l:p",
    "matrix_is_complex": "i:p",
    "matrix_export": "i:ppiippip",
    "matrix_check": "i:pppplp",
    "options_create": "i:pp",
    "options_destroy": "v:p",
    "options_set": "i:ppss",
    "options_set_pattern": "i:ppp",
    "options_set_null": "i:ppp",
    "options_set_coordinates": "i:ppllp",
    "options_set_modes": "i:ppllip",
    "preconditioner_create": "i:pppp",
    "preconditioner_load": "i:pppp",
    "preconditioner_destroy": "v:p",
    "preconditioner_describe": "i:pp",
    "preconditioner_export": "i:pp",
    "preconditioner_apply": "i:piipp",
    "preconditioner_refresh": "i:pp",
    "solver_create": "i:ppppp",
    "solver_destroy": "v:p",
    "solver_solve": "i:pplippp",
    "solver_refresh": "i:ppi",
    "opencl_adopt_queue": "i:pp",
    "opencl_get_queue": "i:pp",
    "opencl_matrix_create": "i:pllppipp",
    "opencl_matrix_destroy": "v:p",
    "opencl_solver_create": "i:pppp",
    "opencl_solver_solve": "i:pplippp",
    "opencl_solver_refresh": "i:ppi",
}


def load_library() -> ctypes.CDLL:
    # An editable install has its compiled files in a second folder.
    for folder in sys.modules[__name__.rpartition(".")[0]].__path__:
        if (path := Path(folder, "libclspai.so")).exists():
            try:
                return ctypes.CDLL(str(path))
            except OSError as error:
                raise ImportError(f"clspai needs an OpenCL loader, CXSparse, libarchive and zlib: {error}") from error
    raise ImportError("this copy of clspai has no compiled library; install the package with pip")


# The wheel's own OpenCL loader looks for drivers under /etc alone. conda puts them under the environment.
if not any(Path("/etc/OpenCL/vendors").glob("*.icd")) and (vendors := Path(sys.prefix, "etc/OpenCL/vendors")).is_dir():
    os.environ.setdefault("OCL_ICD_VENDORS", str(vendors))

library = load_library()
for name, signature in SIGNATURES.items():
    function = getattr(library, f"clspai_{name}")
    function.restype, *function.argtypes = (TYPES[letter] for letter in signature.replace(":", ""))

#include "io/foreign.h"

#include <string.h>

#define FROM_PYTHON "; convert it, for instance with SciPy's mmwrite"

/* The third line begins with a type code such as RSA, and the fourth with a Fortran format. */
static bool is_harwell_boeing(const struct stream *stream)
{
    char head[STREAM_HEAD_SIZE + 1] = {0};
    const char *line = memcpy(head, stream->head, stream->head_size);

    for (int k = 0; k < 2; k++) {
        if (!(line = strchr(line, '\n')))
            return false;
        line++;
    }
    if (!strspn(line, "RCPIQrcpiq") || !strspn(line + 1, "SUHZRsuhzr") || !strspn(line + 2, "AEae") || line[3] != ' ')
        return false;
    line = strchr(line, '\n');
    return line && line[strspn(line, "\n ")] == '(';
}

const char *foreign_format(const struct stream *stream)
{
    if (is_harwell_boeing(stream))
        return "a Harwell-Boeing (or Rutherford-Boeing) file" FROM_PYTHON " after hb_read";
    if (stream_shows(stream, 0, "MATLAB ") && stream_shows(stream, 10, " MAT-file"))
        return "a MATLAB file" FROM_PYTHON " after loadmat";
    if (stream_shows(stream, 0, "# Created by Octave") || stream_shows(stream, 0, "Octave-1-"))
        return "an Octave file" FROM_PYTHON;
    if (stream_shows(stream, 0, "\x89HDF"))
        return "an HDF5 file" FROM_PYTHON;
    if (stream_shows(stream, 0, "\x93NUMPY"))
        return "a NumPy file" FROM_PYTHON;
    if (stream_shows(stream, 0, "\0\x12\x7b\x50") || stream_shows(stream, 0, "\0\x12\x7b\x4e"))
        return "a PETSc binary file; save it with PETSc's ascii_matrixmarket viewer";
    if (stream_shows(stream, 0, "<!DOCTYPE") || stream_shows(stream, 0, "<!doctype") ||
        stream_shows(stream, 0, "<html"))
        return "a web page; a download may have failed";
    if (stream_shows(stream, 0, "version https://git-lfs"))
        return "a Git LFS pointer; fetch the file with git lfs pull";
    if (stream_shows(stream, 0, "7z\xbc\xaf") || stream_shows(stream, 0, "Rar!") ||
        stream_shows(stream, 0, "\x04\x22\x4d\x18") || stream_shows(stream, 0, "\x1f\x9d"))
        return "a 7z, RAR, LZ4 or .Z file; unpack it first";
    return NULL;
}

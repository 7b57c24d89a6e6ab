#include "io/foreign.h"

#include <stdlib.h>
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

/* The first line has the first and last row and column, and each later one a row from that range, a column and a
 * value. */
static bool is_hypre(const struct stream *stream)
{
    char head[STREAM_HEAD_SIZE + 1] = {0}, *at = memcpy(head, stream->head, stream->head_size);
    long long numbers[6];

    for (int k = 0; k < COUNT(numbers); k++) {
        at += strspn(at, k == 4 ? " \t\r" : " \t");
        if (k == 4 && *at++ != '\n')
            return false;
        if (!strspn(at += strspn(at, " \t"), "0123456789"))
            return false;
        numbers[k] = strtoll(at, &at, 10);
    }
    if (!strspn(at, " \t"))
        return false;
    at += strspn(at, " \t");
    if (!strspn(at, "0123456789+-."))
        return false;
    at += strcspn(at, " \t\r\n");
    return numbers[0] <= numbers[4] && numbers[4] <= numbers[1] && numbers[2] <= numbers[3] &&
           strchr("\r\n", at[strspn(at, " \t")]);
}

/* Octave's text holds a plain table only for a full matrix of two dimensions. */
static bool is_octave_table(const struct stream *stream)
{
    char head[STREAM_HEAD_SIZE + 1] = {0};
    const char *type = strstr(memcpy(head, stream->head, stream->head_size), "# type: ");

    if (!type)
        return false;
    type += strlen("# type: ");
    type += strncmp(type, "float ", 6) == 0 ? 6 : 0;
    type += strncmp(type, "complex ", 8) == 0 ? 8 : 0;
    return strncmp(type, "matrix", 6) == 0 && strncmp(type + 6 + strspn(type + 6, "\r\n"), "# rows: ", 8) == 0;
}

const char *foreign_format(const struct stream *stream)
{
    if (is_hypre(stream))
        return "hypre's IJ format; convert the files of all ranks with: awk 'NF == 3' NAME.0* > A.txt";
    if (stream_shows(stream, 0, "%%NVAMGBin"))
        return "AMGX's binary format; have AMGX write it with matrix_writer=matrixmarket";
    if (is_harwell_boeing(stream))
        return "a Harwell-Boeing (or Rutherford-Boeing) file" FROM_PYTHON " after hb_read";
    if (stream_shows(stream, 0, "MATLAB ") && stream_shows(stream, 10, " MAT-file"))
        return "a MATLAB file" FROM_PYTHON " after loadmat";
    if ((stream_shows(stream, 0, "# Created by Octave") && !is_octave_table(stream)) ||
        stream_shows(stream, 0, "Octave-1-"))
        return "an Octave file; use save -ascii -double on a full matrix, or on the [i, j, v] that find gives";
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

/* Formats that are mistaken for Matrix Market. */
#pragma once

#include "io/stream.h"

/* Says what the stream is, as in "a MATLAB file", and how to convert it; NULL if it is nothing known. */
const char *foreign_format(const struct stream *stream);

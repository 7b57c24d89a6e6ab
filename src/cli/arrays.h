/* A copy of a matrix as CSR arrays. */
#pragma once

#include "command.h"

struct arrays {
    int64_t rows, cols;
    size_t parts; /* the doubles in a value: 2 if it is complex */
    int32_t *starts, *columns;
    double *values;
};

struct arrays arrays_export(struct run *run, const clspai_matrix *matrix);
void arrays_free(struct arrays *arrays);

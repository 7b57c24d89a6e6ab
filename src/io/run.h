/* The quick way through the rows of a grid, for real numbers as programs write them. */
#pragma once

#include "io/text.h"

struct run {
    struct span lines; /* parsing leaves those from the first that is not such a row */
    double *values;    /* with room for a row a line, or for as many as the lines have bytes */
    int64_t cols;
    char separator;
    /* The results. */
    int64_t rows;
    int64_t bare[2];     /* the cells of digits alone: in the first column, and in the others */
    int64_t first_point; /* the first row with a decimal point, from 1; or 0 */
};

/* Parses run k of an array of them. */
void run_parse(void *runs, int k);

/* Lines of numbers with no banner, as NumPy, pandas, Octave, R and spreadsheets save them. This finds the cells, and
 * table.h what they mean. */
#pragma once

#include "io/fields.h"
#include "io/header.h"

enum { GRID_NAMES = 4, GRID_NAME_SIZE = 32 };

/* Cell (i, j) is number first + i * stride + j. A zeroed struct owns nothing. */
struct grid {
    int64_t rows, cols, first, stride;
    double *real, *imaginary; /* the second is NULL unless a cell is complex; a label is NaN */
    int64_t *lines;           /* of each row, where there are several columns */
    int64_t first_line;
    int64_t lead; /* the whole numbers of a first line that has another length than the rows: cells 0 to lead - 1 */
    /* A cell is "bare" if it is written with digits alone. */
    bool is_first_line_bare;
    int64_t bare_in_first_column, bare_in_others; /* below the first line */
    /* The line above the numbers. */
    char heading[QUOTE_SIZE];
    int64_t heading_line; /* or 0 */
    bool is_heading_a_comment;
    int64_t name_count;
    char names[GRID_NAMES + 1][GRID_NAME_SIZE]; /* the first of its cells, in lower case; then that of far_index */
    int64_t far_index;                          /* the last column beyond those whose name is an index's, or 0 */
    bool commas_could_separate;                 /* but were read as decimal marks */
};

/* Whether a text that begins with this block holds a grid, below any titles. *has_triplets tells whether
 * the grid has no heading and begins with two whole numbers and a third. */
bool grid_begins(struct span block, bool *has_triplets);

/* Reads a text for which grid_begins holds, from its first block. The caller frees `grid`, on failure too. */
clspai_status grid_read(struct log *log, struct cursor *cursor, struct grid *grid);
void grid_free(struct grid *grid);

/* Whether a column of this name, in lower case, numbers or labels the rows. An empty name does. */
bool grid_name_is_index(const char *name);

static inline double grid_at(const struct grid *grid, int64_t i, int64_t j)
{
    return grid->real[grid->first + i * grid->stride + j];
}

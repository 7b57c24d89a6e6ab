#include "io/table.h"

#include <string.h>

static bool is_whole(double value)
{
    return value == floor(value);
}

static void drop_first_row(struct grid *grid)
{
    grid->first += grid->stride;
    grid->rows--;
    if (grid->stride > 1)
        memmove(grid->lines, grid->lines + 1, (size_t)grid->rows * sizeof *grid->lines);
}

static void drop_first_column(struct grid *grid)
{
    grid->first++;
    grid->cols--;
    grid->name_count--;
    memmove(grid->names[0], grid->names[1], sizeof grid->names - sizeof grid->names[0]);
    strcpy(grid->names[GRID_NAMES - 1], "?");
}

static void swap(double *cells, int64_t a, int64_t b)
{
    double kept = cells[a];

    cells[a] = cells[b];
    cells[b] = kept;
}

/* Makes column j, which has a name, the first. The others keep their order. */
static void bring_forward(struct grid *grid, int64_t j)
{
    size_t slot = (size_t)MIN(j, GRID_NAMES);
    char name[GRID_NAME_SIZE];

    memcpy(name, grid->names[slot], sizeof name);
    memmove(grid->names[1], grid->names[0], slot * sizeof name);
    memcpy(grid->names[0], name, sizeof name);
    for (int64_t row = grid->first; row < grid->first + grid->rows * grid->stride; row += grid->stride)
        for (int64_t k = row + j; k > row; k--) {
            swap(grid->real, k, k - 1);
            if (grid->imaginary)
                swap(grid->imaginary, k, k - 1);
        }
}

/* The columns whose names are known. */
static int named_columns(const struct grid *grid)
{
    return grid->name_count == grid->cols ? (int)MIN(grid->cols, GRID_NAMES) : 0;
}

/* Whether `count` cells, `step` apart, go up by one from `from`. */
static bool counts(const double *cells, int64_t count, int64_t step, double from)
{
    for (int64_t k = 0; k < count; k++)
        if (cells[k * step] != from + (double)k)
            return false;
    return true;
}

static bool first_column_counts(const struct grid *grid)
{
    double from = grid_at(grid, 0, 0);

    return grid->rows > 1 && (from == 0 || from == 1) &&
           counts(grid->real + grid->first, grid->rows, grid->stride, from);
}

/* As b1 and b2 are. */
static bool are_siblings(const char *name, const char *other)
{
    size_t size = strcspn(name, "0123456789");

    return size == strcspn(other, "0123456789") && strncmp(name, other, size) == 0;
}

/* A column that is named as an index is one if it holds labels, or whole numbers, which must then ascend. */
static clspai_status judge_named_index(struct log *log, const struct grid *grid, bool *is_index)
{
    int64_t descent = 0;

    *is_index = true;
    for (int64_t i = 0; i < grid->rows; i++) {
        if (isnan(grid_at(grid, i, 0))) {
            *is_index = true;
            return CLSPAI_OK;
        }
        *is_index &= is_whole(grid_at(grid, i, 0)) || grid->names[0][0] == '\0';
        if (i > 0 && descent == 0 && grid_at(grid, i, 0) <= grid_at(grid, i - 1, 0))
            descent = i;
    }
    if (*is_index && descent > 0)
        return fault_at(
            log, grid->lines[descent],
            "the column with the heading \"%s\" is an index, but does not ascend here, so the rows are meant "
            "in its order or in that of the file. Sort them by it, or delete it; if it holds values, "
            "give it a heading such as \"b1\"",
            grid->names[0]);
    return CLSPAI_OK;
}

/* A first column that counts the rows, and that no name explains. */
static clspai_status judge_counting_column(struct log *log, const struct grid *grid, bool *is_index)
{
    bool is_named = grid->name_count == grid->cols, is_bare = grid->bare_in_first_column >= grid->rows - 1;

    *is_index = is_bare && !(is_named && are_siblings(grid->names[0], grid->names[1]));
    if (!*is_index || grid->bare_in_others == 0 || (!grid->is_heading_a_comment && grid->name_count >= grid->cols - 1))
        return CLSPAI_OK;
    return fault_at(
        log, grid->first_line,
        "the first column counts the rows, so it is an index or it holds values. Give the columns a "
        "heading: one that begins with \"row\" for an index, or names such as \"b1\" and \"b2\" for values");
}

/* A later column that is named as an index, and holds whole numbers, is judged as the first. */
static clspai_status consider_later_column(struct log *log, struct grid *grid, int64_t j, bool may_count)
{
    const char *name = grid->names[MIN(j, GRID_NAMES)];
    bool are_whole = true, ascends = true;

    if (!grid_name_is_index(name) || (*name && (!may_count || grid->rows == 1)))
        return CLSPAI_OK;
    for (int64_t i = 0; i < grid->rows; i++) {
        are_whole &= is_whole(grid_at(grid, i, j));
        ascends &= i == 0 || grid_at(grid, i, j) > grid_at(grid, i - 1, j);
    }
    if (are_whole)
        bring_forward(grid, j);
    else if (ascends && !*name && grid->rows > 1)
        return fault_at(log, grid->heading_line,
                        "column %" PRId64 " has no heading and ascends, so it is an index or it holds values. Delete "
                        "an index; give values a heading such as \"b2\"",
                        j + 1);
    return CLSPAI_OK;
}

static clspai_status drop_index(struct log *log, struct grid *grid, bool may_count, struct market_notes *notes)
{
    bool is_index = true;
    clspai_status status = CLSPAI_OK;

    for (int j = 1; j < named_columns(grid); j++)
        TRY(consider_later_column(log, grid, j, may_count));
    if (grid->far_index > 0 && named_columns(grid) > 0)
        TRY(consider_later_column(log, grid, grid->far_index, may_count));
    for (int k = 0; is_index && grid->cols > 1; k++) {
        is_index = false;
        if (grid->name_count == grid->cols && grid_name_is_index(grid->names[0]) && (may_count || !grid->names[0][0]))
            TRY(judge_named_index(log, grid, &is_index));
        else if (k == 0 && may_count && first_column_counts(grid))
            TRY(judge_counting_column(log, grid, &is_index));
        if (is_index)
            drop_first_column(grid);
        if (k == 0 && is_index)
            market_remark(notes, "one column is taken as an index, and not as values");
        else if (k == 0 && may_count && first_column_counts(grid))
            market_remark(notes, "the first column counts the rows, but is taken as values");
    }
done:
    return status;
}

/* A first line of whole numbers may give the size, or be pandas's names for the columns: 0, 1 and so on. */
static void drop_first_line(struct grid *grid, int64_t rows, struct market_notes *notes)
{
    int64_t cells = grid->lead ? grid->lead : grid->cols, below = grid->rows - (grid->lead == 0);
    bool is_alone_bare = grid->bare_in_first_column + grid->bare_in_others == 0;

    if (!grid->is_first_line_bare || (grid->lead == 0 && rows > 0 && below != rows))
        return;
    if ((grid->lead || rows > 0) && grid->real[0] == (double)below &&
        (cells == 1 || (cells == 2 && grid->real[1] == (double)grid->cols))) {
        market_remark(notes, "line %" PRId64 " is taken as the size", grid->first_line);
    } else if (cells == grid->cols && below > 0 && counts(grid->real, cells, 1, 0) &&
               (rows > 0 ? is_alone_bare || cells > 1 : is_alone_bare && cells > 1)) {
        market_remark(notes, "line %" PRId64 " is taken as a heading that numbers the columns", grid->first_line);
        grid->heading_line = grid->first_line;
        grid->name_count = cells;
        grid->is_heading_a_comment = false;
        for (int k = 0; k < GRID_NAMES; k++)
            strcpy(grid->names[k], "0");
    } else {
        return;
    }
    if (grid->lead == 0)
        drop_first_row(grid);
    grid->lead = 0;
}

static clspai_status refuse_lead(struct log *log, const struct grid *grid)
{
    return fault_at(log, grid->first_line,
                    "this row has %lld %s, but the others have %" PRId64 ", and it is not their size",
                    COUNTED(grid->lead, "value", "values"), grid->cols);
}

/* Where a table is a row too long or too short, its first line is the likely cause. */
static clspai_status check_length(struct log *log, const struct grid *grid, int64_t rows)
{
    if (rows == 0 || grid->rows == rows || grid->rows == 1)
        return CLSPAI_OK;
    market_check_rows(log, grid->rows, grid->cols, rows);
    if (grid->rows == rows - 1 && grid->heading_line && !grid->is_heading_a_comment)
        log_failure(log, "%s; line %" PRId64 ", \"%s\", is no number, and was taken for a heading", log->message,
                    grid->heading_line, grid->heading);
    else if (grid->rows == rows + 1 && grid->cols == 2 && grid->real[1] - grid->real[0] + 1 == (double)rows &&
             counts(grid->real + 2, rows, 2, grid->real[0]))
        log_failure(log, "%s; this looks like a vector in hypre's IJ format: delete its first line", log->message);
    else if (grid->rows == rows + 1 && grid->is_first_line_bare)
        log_failure(log, "%s; line %" PRId64 " holds values or is a heading: if a heading, delete it", log->message,
                    grid->first_line);
    return CLSPAI_ERROR_INPUT;
}

static clspai_status reserve(struct log *log, int64_t rows, int64_t cols, int64_t count, bool is_complex,
                             struct triplets *triplets)
{
    *triplets = (struct triplets){(int32_t)rows, (int32_t)cols, .is_complex = is_complex};
    return triplets_resize(log, triplets, count);
}

/* Appends cell (i, j) as the entry at (row, column). With `is_pair`, the next cell is its imaginary part. */
static inline void take(const struct grid *grid, int64_t i, int64_t j, bool is_pair, double row, double column,
                        struct triplets *triplets)
{
    int64_t cell = grid->first + i * grid->stride + j, k = triplets->count++;

    triplets->row[k] = (int32_t)row;
    triplets->column[k] = (int32_t)column;
    triplets->value[triplets->is_complex ? 2 * k : k] = grid->real[cell];
    if (triplets->is_complex)
        triplets->value[2 * k + 1] = is_pair ? grid->real[cell + 1] : grid->imaginary[cell];
}

static clspai_status take_cells(struct log *log, const struct grid *grid, bool is_pair, struct triplets *triplets)
{
    int64_t cols = is_pair ? 1 : grid->cols;
    clspai_status status;

    TRY(reserve(log, grid->rows, cols, grid->rows * cols, is_pair || grid->imaginary, triplets));
    for (int64_t i = 0; i < grid->rows; i++) {
        if (isnan(grid_at(grid, i, 0)))
            TRY(fault_at(log, grid->stride > 1 ? grid->lines[i] : grid->first_line, "the first value is not a number"));
        for (int64_t j = 0; j < cols; j++)
            take(grid, i, j, is_pair, (double)i, (double)j, triplets);
    }
done:
    return status;
}

static bool names_parts(const struct grid *grid)
{
    return grid->cols == 2 && grid->name_count == 2 && !grid->imaginary &&
           ((strcmp(grid->names[0], "re") == 0 && strcmp(grid->names[1], "im") == 0) ||
            (strcmp(grid->names[0], "real") == 0 && strncmp(grid->names[1], "imag", 4) == 0));
}

clspai_status table_as_columns(struct log *log, struct grid *grid, int64_t rows, struct market_notes *notes,
                               struct triplets *triplets)
{
    clspai_status status;

    drop_first_line(grid, rows, notes);
    if (grid->lead)
        TRY(refuse_lead(log, grid));
    TRY(check_length(log, grid, rows));
    TRY(drop_index(log, grid, !names_parts(grid), notes));
    if (grid->commas_could_separate)
        market_remark(notes, "the commas are taken as decimal marks, and not as separators");
    if (names_parts(grid))
        market_remark(notes, "the two columns are taken as real and imaginary parts");
    TRY(take_cells(log, grid, names_parts(grid), triplets));
done:
    return status;
}

/* The indices in the first two columns, from row `from` on. */
struct extent {
    double least, rows, cols; /* the last two are the largest of each */
    int64_t fault;            /* the first row that holds something else, or -1 */
};

static struct extent extent_of(const struct grid *grid, int64_t from)
{
    struct extent extent = {.least = 1, .fault = -1};

    for (int64_t i = from; i < grid->rows && extent.fault < 0; i++) {
        double row = grid_at(grid, i, 0), column = grid_at(grid, i, 1);

        if (!is_whole(row) || !is_whole(column) || MIN(row, column) < 0 || MAX(row, column) >= INT32_MAX)
            extent.fault = i;
        extent = (struct extent){MIN(extent.least, MIN(row, column)), MAX(extent.rows, row), MAX(extent.cols, column),
                                 extent.fault};
    }
    return extent;
}

static bool lists_entry(const struct grid *grid, int64_t from, double row, double column)
{
    for (int64_t i = from; i < grid->rows; i++)
        if (grid_at(grid, i, 0) == row && grid_at(grid, i, 1) == column)
            return true;
    return false;
}

/* A first line whose indices bound all others is a size line if it counts them, and its last place has an entry of
 * its own. If it only resembles one, the file may be truncated. */
static clspai_status judge_size_line(struct log *log, const struct grid *grid, bool *is_size)
{
    const double *size = grid->lead ? grid->real : grid->real + grid->first;
    int64_t from = grid->lead == 0;
    struct extent rest = extent_of(grid, from);
    double below = (double)(grid->rows - from), base = rest.least;

    *is_size = (grid->lead ? grid->lead : grid->stride) == 3 && is_whole(size[2]) && size[2] > 0 && below > 0 &&
               MAX(size[0], size[1]) < INT32_MAX && size[0] > rest.rows - base && size[1] > rest.cols - base;
    if (grid->lead)
        return *is_size && size[2] == below ? CLSPAI_OK : refuse_lead(log, grid);
    if (!*is_size || (size[2] == below && lists_entry(grid, 1, size[0] - 1 + base, size[1] - 1 + base)))
        return CLSPAI_OK;
    return fault_at(log, grid->first_line,
                    "no Matrix Market banner, and this line is either a size line%s or the entry (%.0f, %.0f). If it "
                    "is the size, put the banner %s above it; if an entry, move it to the end",
                    size[2] == below ? "" : ", whose count differs from that of the entries below,", size[0], size[1],
                    EXAMPLE_BANNER);
}

static clspai_status take_triplets(struct log *log, struct grid *grid, struct market_notes *notes,
                                   struct triplets *triplets)
{
    double size[2] = {grid->real[0], grid->real[1]};
    struct extent extent;
    bool is_size;
    clspai_status status;

    TRY(judge_size_line(log, grid, &is_size));
    if (is_size && grid->lead == 0)
        drop_first_row(grid);
    extent = extent_of(grid, 0);
    TRY(reserve(log, (int64_t)(is_size ? size[0] : extent.rows + 1 - extent.least),
                (int64_t)(is_size ? size[1] : extent.cols + 1 - extent.least), grid->rows,
                grid->cols == 4 || grid->imaginary, triplets));
    for (int64_t i = 0; i < grid->rows; i++)
        take(grid, i, 2, grid->cols == 4, grid_at(grid, i, 0) - extent.least, grid_at(grid, i, 1) - extent.least,
             triplets);
    market_remark(
        notes,
        "no banner, so it is read as a general %d x %d matrix: %s%lld %s of row, column and %s, counted from %.0f",
        triplets->rows, triplets->cols, is_size ? "a size line, then " : "", COUNTED(grid->rows, "line", "lines"),
        grid->cols == 4 ? "complex value" : "value", extent.least);
done:
    return status;
}

/* A square grid of 3 or 4 columns is triplets only if they leave no row and no column empty. */
static bool fills_a_square(const struct grid *grid)
{
    for (int64_t from = 0; from < 2; from++) {
        struct extent extent = extent_of(grid, from);
        bool is_full = extent.rows == extent.cols && extent.rows - extent.least < (double)grid->rows &&
                       (from == 0 || (grid->cols == 3 && grid_at(grid, 0, 2) == 2));

        for (int index = (int)extent.least; is_full && index <= (int)extent.rows; index++)
            for (int j = 0; j < 2; j++) {
                int64_t i = from;

                while (i < grid->rows && grid_at(grid, i, j) != index)
                    i++;
                is_full &= i < grid->rows;
            }
        if (is_full)
            return true;
    }
    return false;
}

/* By its first three letters, or as the one letter. */
static bool is_either(const char *name, const char *const names[2])
{
    return strncmp(name, names[0], 3) == 0 || strcmp(name, names[1]) == 0;
}

/* A heading may name the row and the column in any order. */
static void order_triplets(struct grid *grid)
{
    static const char *const names[2][2] = {{"col", "j"}, {"row", "i"}};
    int found[2] = {0, 0};

    for (int k = 0; k < 2; k++)
        for (int j = 0; j < named_columns(grid); j++)
            found[k] += is_either(grid->names[j], names[k]);
    for (int k = 0; k < 2 && found[0] == 1 && found[1] == 1; k++)
        for (int j = 0; j < named_columns(grid); j++)
            if (is_either(grid->names[j], names[k]))
                bring_forward(grid, j);
}

clspai_status table_as_matrix(struct log *log, struct grid *grid, struct market_notes *notes, struct triplets *triplets)
{
    bool is_square, is_narrow;
    int64_t fault = 0;
    clspai_status status;

    TRY(drop_index(log, grid, false, notes));
    order_triplets(grid);
    is_square = grid->rows == grid->cols && grid->rows > 1 && grid->lead == 0;
    is_narrow = grid->cols == 3 || (grid->cols == 4 && !grid->imaginary);
    if (is_narrow && (fault = extent_of(grid, 0).fault) < 0 && (!is_square || fills_a_square(grid))) {
        TRY(take_triplets(log, grid, notes, triplets));
    } else if (is_square) {
        market_remark(notes, "no banner, so it is read as a dense %" PRId64 " x %" PRId64 " matrix, a row to a line",
                      grid->rows, grid->cols);
        TRY(take_cells(log, grid, false, triplets));
    } else {
        TRY(fault_at(log, is_narrow ? grid->lines[fault] : grid->first_line,
                     "no Matrix Market banner such as %s, and these %" PRId64 " x %" PRId64
                     " numbers are neither a square table nor lines of row, column and value",
                     EXAMPLE_BANNER, grid->rows, grid->cols));
    }
done:
    return status;
}

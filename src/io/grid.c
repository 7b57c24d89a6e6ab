/* The one doubt about the cells is the comma. So the first block is read twice if it has one, with commas as decimal
 * marks and as separators, and the reading that holds goes on. */
#include "io/grid.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "io/entries.h"
#include "io/run.h"

#include <string.h>

enum { RUN_SIZE = TEXT_BLOCK_SIZE / 64, MOST_RUNS = TEXT_BLOCK_SIZE / RUN_SIZE + 2 };

/* Where the numbers begin in the first block. */
struct opening {
    struct span heading, first; /* whole lines */
    int64_t heading_line, first_line;
    bool is_comment;
};

struct reading {
    struct grid grid;
    struct log log;
    clspai_status status;
    char separator; /* a space stands for any run of blanks */
    char between_names;
    int64_t margin; /* the empty columns on the left */
    bool has_labels, has_padded_zero;
    int64_t count, capacity, line, gap;
    int64_t mark[MARK_COUNT];
};

bool grid_name_is_index(const char *name)
{
    static const char *const words[] = {"",       "#",     "dof", "i",       "id",    "idx", "index",
                                        "k",      "label", "n",   "name",    "no",    "nr",  "node",
                                        "number", "point", "row", "unnamed", "vertex"};
    size_t size = strcspn(name, " _.:");

    for (int k = 0; k < COUNT(words); k++)
        if (strlen(words[k]) == size && strncmp(name, words[k], size) == 0)
            return size > 0 || *name == '\0';
    return false;
}

static void copy_name(struct span cell, char name[GRID_NAME_SIZE])
{
    size_t size = MIN(span_size(cell), GRID_NAME_SIZE - 1);

    for (size_t k = 0; k < size; k++)
        name[k] = to_lower(cell.begin[k]);
    name[size] = '\0';
}

/* What stands for a missing value is a cell, and neither a heading nor a comment. */
static bool is_missing(struct span word)
{
    static const char *const words[] = {"nan",     "na",    "n/a",   "n.a.",   "<na>",   "null",     "none",
                                        "missing", "?",     "inf",   "#n/a",   "#null!", "infinity", "#div/0!",
                                        "#value!", "#ref!", "#num!", "#name?", "#nv"};

    for (int k = 0; k < COUNT(words); k++)
        if (span_is(word, words[k]))
            return true;
    return false;
}

static struct span content_of(struct span line)
{
    struct span rest = line = line_trim(line);

    return span_size(line) > 0 && *line.begin == '#' && is_missing(word_next(&rest)) ? line : line_content(line);
}

/* Whether a word is meant as a number, though it may be a faulty one. */
static bool is_meant_as_number(struct span word)
{
    word.begin += span_size(word) > 1 && *word.begin == '(';
    return (span_size(word) > 0 && (is_digit(*word.begin) || (*word.begin && strchr("+-.", *word.begin)))) ||
           is_missing(word);
}

static bool is_bare(struct span cell)
{
    const char *at = cell.begin + (span_size(cell) > 1 && *cell.begin == '-');

    while (at < cell.end && is_digit(*at))
        at++;
    return at == cell.end && span_size(cell) > 0;
}

/* The separator of a heading, whose names may hold spaces. */
static char separator_of(struct span line)
{
    const char *separator = ";\t, ";

    while (*separator != ' ' && !span_has(line, *separator))
        separator++;
    return *separator;
}

static int64_t count_cells(struct span content, char separator)
{
    int64_t count = 0;

    for (; span_size(content) > 0; count++)
        cell_next(&content, separator);
    return count;
}

/* Whether the first column below this heading may hold text. */
static bool announces_labels(struct span heading)
{
    char separator = separator_of(heading), name[GRID_NAME_SIZE];

    if (separator == ' ')
        return false;
    copy_name(cell_next(&heading, separator), name);
    return grid_name_is_index(name);
}

/* pandas calls columns 0, 1, ... and leaves the index unnamed. */
static bool numbers_columns(struct span line, struct span below, bool has_heading)
{
    struct span rest = content_of(line), next = {below.begin, below.begin};
    const char *separator = line.begin + (span_begins(line, "\"\"") ? 2 : 0);
    int64_t count = 0;

    for (struct span word; span_size(word = word_next(&rest)) > 0; count++)
        if (!is_bare(word) || strtoll(word.begin, NULL, 10) != count)
            return false;
    /* Its column may have been moved to the end. Below a heading, that would be a row with a gap. */
    if (!strchr(",;\t ", *separator) && rest.end < line.end && !has_heading)
        separator = rest.end;
    while (span_size(below) > 0 && span_size(content_of(next)) == 0)
        next = line_next(&below);
    return strchr(",;\t ", *separator) && span_size(next) > 0 && *next.begin != *separator &&
           count_cells(content_of(next), *separator) == count + 1;
}

static bool is_first_row(const struct opening *opening, struct span line, struct span rest)
{
    struct span content = content_of(line), words = content;

    if (opening->heading_line && !opening->is_comment && announces_labels(opening->heading)) {
        struct span cells = content;

        cell_next(&cells, separator_of(opening->heading));
        if (is_meant_as_number(word_next(&cells)))
            return true;
    }
    return is_meant_as_number(word_next(&words)) &&
           !numbers_columns(line, rest, opening->heading_line && !opening->is_comment);
}

/* What follows a mistyped banner is no grid: the banner may state a symmetry. */
static bool resembles_banner(struct span line)
{
    struct span word = word_next(&line);

    if (span_size(word) >= 2 && word.begin[0] == '%' && word.begin[1] == '%')
        return true;
    while (span_size(word) > 0 && !span_is(word, "coordinate") && !span_is(word, "array"))
        word = word_next(&line);
    word = word_next(&line);
    return span_is(word, "real") || span_is(word, "complex") || span_is(word, "integer") || span_is(word, "pattern");
}

static bool find_opening(struct span block, struct opening *opening)
{
    *opening = (struct opening){0};
    for (int64_t number = 1, titles = 0; span_size(block) > 0 && titles < LONGEST_TITLE; number++) {
        struct span line = line_next(&block), trimmed = line_trim(line);
        bool is_comment = span_size(content_of(line)) == 0;

        if (line_is_too_long(line) || resembles_banner(trimmed))
            return false;
        if (!is_comment && is_first_row(opening, line, block)) {
            opening->first = line;
            opening->first_line = number;
            return true;
        }
        titles += !is_comment;
        if (!is_comment)
            *opening = (struct opening){line, .heading_line = number};
        else if (span_size(trimmed) > 0 && (opening->is_comment || !opening->heading_line))
            *opening = (struct opening){{trimmed.begin + 1, trimmed.end}, .heading_line = number, .is_comment = true};
    }
    return false;
}

bool grid_begins(struct span block, bool *has_triplets)
{
    struct opening opening;
    struct span fields[MOST_FIELDS];
    double index;

    if (!find_opening(block, &opening))
        return false;
    *has_triplets = (opening.is_comment || !opening.heading_line) &&
                    fields_split(content_of(opening.first), 3, fields) == 3 && !field_whole(fields[0], 0, &index) &&
                    !field_whole(fields[1], 0, &index);
    return true;
}

static void add_name(struct grid *grid, struct span cell)
{
    char name[GRID_NAME_SIZE];

    copy_name(cell, name);
    if (grid->name_count >= GRID_NAMES && grid_name_is_index(name))
        grid->far_index = grid->name_count;
    if (grid->name_count < GRID_NAMES || grid->far_index == grid->name_count)
        memcpy(grid->names[MIN(grid->name_count, GRID_NAMES)], name, sizeof name);
    grid->name_count++;
}

static void start(struct reading *reading, const struct opening *opening, char separator)
{
    struct grid *grid = &reading->grid;
    struct span first = content_of(opening->first), names = opening->heading;

    reading->separator = separator;
    reading->line = (grid->first_line = opening->first_line) - 1;
    while (span_size(first) > 0 && span_size(cell_next(&first, separator)) == 0)
        reading->margin++;
    if (!(grid->heading_line = opening->heading_line))
        return;
    grid->is_heading_a_comment = opening->is_comment;
    reading->between_names = separator != ' ' ? separator : span_has(names, '\t') ? '\t' : ' ';
    reading->has_labels = !opening->is_comment && reading->margin == 0 && announces_labels(names) &&
                          separator_of(names) == reading->between_names;
    span_quote(line_trim(names), grid->heading);
    names = (struct span){reading->between_names == '\t' ? names.begin : line_trim(names).begin, line_trim(names).end};
    for (int64_t k = -reading->margin; span_size(names) > 0; k++) {
        struct span cell = cell_next(&names, reading->between_names);

        if (k >= 0)
            add_name(grid, cell);
    }
    /* Empty cells at the end pad a title, unless just one of them stands above a column. */
    if (!opening->is_comment && names.end < opening->heading.end && *names.end == reading->between_names &&
        count_cells(content_of(opening->first), separator) == reading->margin + grid->name_count + 1)
        add_name(grid, names);
}

/* Makes room for so many cells in all. */
static clspai_status reserve(struct reading *reading, int64_t cells)
{
    struct grid *grid = &reading->grid;
    int64_t capacity = cells + cells / 2 + 1024;
    clspai_status status = CLSPAI_OK;

    if (cells > INT32_MAX)
        TRY(fault_at(&reading->log, reading->line, "the table reaches the limit of %d (2^31 - 1) numbers", INT32_MAX));
    if (cells <= reading->capacity)
        goto done;
    TRY(reallocate(&reading->log, &grid->real, capacity));
    TRY(reallocate(&reading->log, &grid->lines, capacity / 2 + 1));
    if (grid->imaginary) {
        TRY(reallocate(&reading->log, &grid->imaginary, capacity));
        memset(grid->imaginary + reading->capacity, 0, (size_t)(capacity - reading->capacity) * sizeof(double));
    }
    reading->capacity = capacity;
done:
    return status;
}

static inline clspai_status store(struct reading *reading, struct span cell, int64_t column, const double value[2])
{
    struct grid *grid = &reading->grid;
    clspai_status status = CLSPAI_OK;

    TRY(reserve(reading, reading->count + 1));
    grid->real[reading->count] = value[0];
    if (grid->imaginary)
        grid->imaginary[reading->count] = value[1];
    reading->count++;
    if (reading->line == grid->first_line)
        grid->is_first_line_bare = (column == 0 || grid->is_first_line_bare) && is_bare(cell);
    else
        *(column == 0 ? &grid->bare_in_first_column : &grid->bare_in_others) += is_bare(cell);
done:
    return status;
}

static clspai_status read_cell(struct reading *reading, struct span cell, int64_t column)
{
    double value[2] = {0, 0};
    enum mark mark = MARK_NONE;
    const char *cause = span_size(cell) > 0 && cell.end[-1] == ',' ? "ends in a comma" : field_real(cell, value, &mark);
    char quote[QUOTE_SIZE];

    if (cause && field_complex(cell, value)) {
        if (!reading->grid.imaginary && allocate(&reading->log, &reading->grid.imaginary, reading->capacity))
            return CLSPAI_ERROR_MEMORY;
    } else if (cause && column == 0 && reading->has_labels) {
        value[0] = NAN;
    } else if (cause) {
        return fault_at(&reading->log, reading->line, "the value \"%s\" %s", span_quote(cell, quote), cause);
    }
    if (reading->mark[mark] == 0)
        reading->mark[mark] = reading->line;
    reading->has_padded_zero |= column > 0 && span_size(cell) > 1 && cell.begin[0] == '0' && is_digit(cell.begin[1]);
    return store(reading, cell, column, value);
}

static clspai_status refuse_length(struct reading *reading, int64_t line, int64_t cells, int64_t others)
{
    return fault_at(&reading->log, line, "this row has %lld %s, but the others have %" PRId64,
                    COUNTED(cells, "value", "values"), others);
}

static clspai_status end_row(struct reading *reading, int64_t cells)
{
    struct grid *grid = &reading->grid;

    if (grid->rows == 1 && cells != grid->cols && grid->is_first_line_bare && grid->lead == 0) {
        grid->first = grid->lead = grid->cols;
        grid->rows = 0;
    }
    if (grid->rows == 0)
        grid->stride = grid->cols = cells;
    if (cells != grid->cols && cells == grid->lead && grid->rows == 1)
        return refuse_length(reading, grid->lines[0], grid->cols, cells);
    if (cells != grid->cols)
        return refuse_length(reading, reading->line, cells, grid->cols);
    if (cells > 1 || grid->rows == 0)
        grid->lines[grid->rows] = reading->line;
    grid->rows++;
    reading->gap = 0;
    return CLSPAI_OK;
}

/* The careful way, for any line. */
static clspai_status read_any(struct reading *reading, struct span line)
{
    struct span trimmed = line_trim(line), content = content_of(line);
    int64_t column = -reading->margin;
    clspai_status status = CLSPAI_OK;

    if (span_size(content) == 0 && span_begins(trimmed, "# name: "))
        TRY(fault_at(&reading->log, reading->line, "the file holds a second of Octave's variables; save one alone"));
    if (span_size(content) == 0)
        goto done;
    if (reading->separator == ' ' && *trimmed.end == ',')
        TRY(fault_at(&reading->log, reading->line, "this row ends in an empty cell"));
    for (; span_size(content) > 0; column++) {
        struct span cell = cell_next(&content, reading->separator);

        if (column >= 0)
            TRY(read_cell(reading, cell, column));
        else if (span_size(cell) > 0)
            TRY(fault_at(&reading->log, reading->grid.first_line, "this row begins with an empty cell"));
    }
    if (column < reading->grid.name_count && !reading->grid.is_heading_a_comment &&
        *trimmed.end == reading->between_names && *trimmed.end != ' ')
        TRY(fault_at(&reading->log, reading->line, "this row ends in an empty cell, below a name"));
    TRY(end_row(reading, column));
done:
    return status;
}

static void read_line(struct reading *reading, struct span line)
{
    reading->line++;
    if (line_is_too_long(line))
        reading->status = fault_at(&reading->log, reading->line, LONG_LINE_CAUSE);
    else if ((reading->gap += (int64_t)span_size(line) + 1) > LONGEST_GAP)
        reading->status = fault_at(&reading->log, reading->line, LONG_GAP_CAUSE);
    else
        reading->status = read_any(reading, line);
}

/* Takes the rows of a run, and leaves its other lines. */
static void accept(struct reading *reading, const struct run *run)
{
    struct grid *grid = &reading->grid;

    memmove(grid->real + reading->count, run->values, (size_t)(run->rows * grid->cols) * sizeof *grid->real);
    for (int64_t i = 0; grid->cols > 1 && i < run->rows; i++)
        grid->lines[grid->rows + i] = reading->line + 1 + i;
    if (reading->mark[MARK_POINT] == 0 && run->first_point > 0)
        reading->mark[MARK_POINT] = reading->line + run->first_point;
    grid->bare_in_first_column += run->bare[0];
    grid->bare_in_others += run->bare[1];
    grid->rows += run->rows;
    reading->line += run->rows;
    reading->count += run->rows * grid->cols;
    reading->gap = run->rows > 0 ? 0 : reading->gap;
}

/* The first rows settle the columns. The rest of the block is cut into runs, which are parsed at once, each as far as
 * the quick way goes. */
static void read_block(struct reading *reading, struct span block)
{
    struct grid *grid = &reading->grid;
    struct run runs[MOST_RUNS];
    int count = 0;

    while (span_size(block) > 0 && reading->status == CLSPAI_OK && (grid->rows < 2 || reading->margin > 0))
        read_line(reading, line_next(&block));
    if (reading->status != CLSPAI_OK || span_size(block) == 0)
        return;
    /* A cell takes a byte at least, so no later store moves the runs' values or reaches them. */
    if ((reading->status = reserve(reading, reading->count + (int64_t)span_size(block))) != CLSPAI_OK)
        return;
    for (double *values = grid->real + reading->count; span_size(block) > 0; count++) {
        struct span lines = text_cut(&block, RUN_SIZE);

        runs[count] = (struct run){lines, values, grid->cols, .separator = reading->separator};
        values += MIN(text_count_lines(lines) * grid->cols, (int64_t)span_size(lines));
    }
    parallel_tasks(count, run_parse, runs);
    for (int k = 0; k < count && reading->status == CLSPAI_OK; k++) {
        accept(reading, &runs[k]);
        while (span_size(runs[k].lines) > 0 && reading->status == CLSPAI_OK)
            read_line(reading, line_next(&runs[k].lines));
    }
}

static bool holds(const struct reading *reading)
{
    return reading->status == CLSPAI_OK && reading->grid.lead == 0;
}

/* Between the readings of commas as decimal marks and as separators. The heading decides where both hold. */
static struct reading *choose(struct reading *marks, struct reading *cells)
{
    int64_t names = cells->grid.is_heading_a_comment ? 0 : cells->grid.name_count + cells->margin;
    bool has_marks = marks->mark[MARK_COMMA] || marks->mark[MARK_DOUBTFUL_COMMA];

    if (marks->status == CLSPAI_ERROR_MEMORY || cells->status == CLSPAI_ERROR_MEMORY)
        return marks->status == CLSPAI_ERROR_MEMORY ? marks : cells;
    if (!holds(marks))
        return holds(cells) || (marks->status != CLSPAI_OK && cells->line >= marks->line) ? cells : marks;
    if (!has_marks || marks->grid.cols > 1 || (holds(cells) ? cells->grid.cols + cells->margin == 1 : names != 2))
        return marks;
    if (holds(cells) && names == 2)
        return cells;
    marks->grid.commas_could_separate = true;
    if (!holds(cells) || (names != 1 && !cells->has_padded_zero))
        marks->status =
            fault_at(&marks->log, marks->grid.first_line,
                     "the commas are ambiguous: these are two columns, or one column with decimal commas. For two "
                     "columns, %s; for one, give it a heading of one cell, such as \"b\", or write decimal points",
                     holds(cells) ? "give them a heading of two cells, such as \"b1,b2\"" : "fill in every cell");
    return marks;
}

clspai_status grid_read(struct log *log, struct cursor *cursor, struct grid *grid)
{
    struct reading *readings = NULL, *chosen;
    struct opening opening;
    struct span block = cursor->block;
    clspai_status status;

    *grid = (struct grid){0};
    TRY(allocate(log, &readings, 2));
    if (!find_opening(block, &opening))
        TRY(fault_at(log, 1, "no table of numbers"));
    block.begin = opening.first.begin;
    chosen = &readings[0];
    /* With the character after the content, since an empty cell at the end shows the separator too. */
    start(chosen, &opening, span_has((struct span){block.begin, content_of(opening.first).end + 1}, ';') ? ';' : ' ');
    read_block(chosen, block);
    if (chosen->separator == ' ' && span_has(block, ',')) {
        start(&readings[1], &opening, ',');
        read_block(&readings[1], block);
        chosen = choose(&readings[0], &readings[1]);
    }
    while (chosen->status == CLSPAI_OK && span_size(block = text_next(&cursor->text)) > 0)
        read_block(chosen, block);
    if (chosen->status != CLSPAI_OK)
        FAIL(log, chosen->status, "%s", chosen->log.message);
    if (cursor->text.stream->status != CLSPAI_OK)
        TRY(locate(log, chosen->line + 1, cursor->text.stream->status));
    TRY(entries_check_marks(log, chosen->mark, true));
    *grid = chosen->grid;
    chosen->grid = (struct grid){0};
done:
    for (int k = 0; readings && k < 2; k++)
        grid_free(&readings[k].grid);
    free(readings);
    return status;
}

void grid_free(struct grid *grid)
{
    free(grid->real);
    free(grid->imaginary);
    free(grid->lines);
    *grid = (struct grid){0};
}

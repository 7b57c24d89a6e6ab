/* Results as lines of CSV. A text that a spreadsheet would take for a formula is written after an apostrophe, which
 * parsing takes off again. Texts hold no line breaks. */
#pragma once

#include "result.h"

#include <stdio.h>

/* A list of them ends with a NULL name. */
struct column {
    const char *name;
    clspai_kind kind;
};

/* With its line feed; for g_free. */
char *csv_header(const struct column *columns);

/* A value that is missing or not finite leaves its field empty. */
void csv_print_row(FILE *out, const struct column *columns, const struct result *row);

/* Sets the values of the fields that are not empty, and spoils `line`. False if the line does not fit the columns. */
bool csv_parse_row(char *line, const struct column *columns, struct result *row);

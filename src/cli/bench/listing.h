/* A benchmark as text while it runs, and as a summary or JSON at its end. */
#pragma once

#include "configurations.h"
#include "table.h"

/* How a configuration fared over the systems of a table. */
struct score {
    const char *name;
    int tried, solved, fastest;
};

struct scores {
    struct score all[MOST_CONFIGURATIONS];
    int count, systems, solved; /* solved by any configuration */
};

/* The configurations of this run come first, then those that only resumed rows have. */
void listing_score(const struct table *table, const struct configurations *configurations, struct scores *scores);

/* `is_first` puts the matrix and the names of the columns above the row. */
void listing_print_row(FILE *out, const struct configurations *configurations, const struct result *row, bool is_first);

/* Makes the result of the command, and prints its summary. */
void listing_report(const struct table *table, const struct scores *scores, struct result *result);
void listing_print_scores(FILE *out, const struct result *result);

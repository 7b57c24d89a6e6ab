#include "profile.h"

#include "../plot/chart.h"

#include <math.h>
#include <stdlib.h>

enum { WIDTH = 720, HEIGHT = 340, MOST_SPREAD = 9 };

static int compare(const void *a, const void *b)
{
    double x = *(const double *)a, y = *(const double *)b;

    return (x > y) - (x < y);
}

/* The configuration's time over the best, in rising order, for each system that it solved. Returns how many. */
static int find_factors(const struct table *table, const char *configuration, double *factors)
{
    int count = 0;

    for (const struct problem *problem = table->problems; problem < table->problems + table->count; problem++) {
        double seconds = row_seconds(problem_find_row(problem, configuration));

        if (isfinite(seconds))
            factors[count++] = fmin(fmax(seconds / problem_best_seconds(problem), 1), 1e9);
    }
    qsort(factors, (size_t)count, sizeof *factors, compare);
    return count;
}

/* Returns the number of corners, at most 2 count + 2. */
static int make_stairs(const double *factors, int count, int systems, struct point *corners)
{
    int corner = 0;

    for (int k = 0; k <= count; k++) {
        double percent = 100.0 * k / systems, from = k > 0 ? factors[k - 1] : 1, to = k < count ? factors[k] : INFINITY;

        if (to > from) {
            corners[corner++] = (struct point){from, percent};
            corners[corner++] = (struct point){to, percent};
        }
    }
    return corner;
}

void profile_print(FILE *out, const struct table *table, const struct scores *scores)
{
    double *factors = g_new(double, table->count);
    struct point *corners = g_new(struct point, 2 * table->count + 2);
    struct axis x = {"total time over that of the fastest configuration", 1, 2, true};
    struct canvas canvas = canvas_begin(out, FORMAT_INLINE_SVG, WIDTH, HEIGHT);
    struct chart chart;
    double top, spread = fmin(1.5 * scores->count, MOST_SPREAD);

    for (int k = 0; k < scores->count; k++) {
        int count = find_factors(table, scores->all[k].name, factors);

        if (count > 0)
            x.high = fmax(x.high, 1.2 * factors[count - 1]);
    }
    chart = chart_begin(&canvas, WIDTH, HEIGHT, x, (struct axis){"% of the systems solved", 0, 100, false});
    top = chart.box.top;
    for (int k = 0; k < scores->count; k++) {
        int count = find_factors(table, scores->all[k].name, factors);

        /* Stairs often coincide: each is drawn a little above the one before, so that none is hidden. */
        chart.box.top = top + spread * (0.5 - (k + 0.5) / scores->count);
        chart_line(&chart, corners, make_stairs(factors, count, scores->systems, corners), k);
    }
    canvas_end(&canvas);
    g_free(factors);
    g_free(corners);
}

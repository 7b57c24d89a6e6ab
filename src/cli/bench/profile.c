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

    for (const struct subject *subject = table->subjects; subject < table->subjects + table->count; subject++) {
        double seconds = row_seconds(subject_find_row(subject, configuration));

        if (isfinite(seconds))
            factors[count++] = fmin(fmax(seconds / subject_best_seconds(subject), 1), 1e9);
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

clspai_status profile_print(struct run *run, FILE *out, const struct table *table, const struct scores *scores)
{
    double *factors = calloc((size_t)table->count + 1, sizeof *factors);
    struct point *corners = calloc(2 * (size_t)table->count + 2, sizeof *corners);
    struct axis x = {"total time over that of the fastest configuration", 1, 2, true};
    struct canvas canvas;
    struct chart chart;
    double top, spread = fmin(1.5 * scores->count, MOST_SPREAD);
    clspai_status status;

    TRY(factors && corners ? CLSPAI_OK : out_of_memory(run));
    for (int k = 0; k < scores->count; k++) {
        int count = find_factors(table, scores->all[k].name, factors);

        if (count > 0)
            x.high = fmax(x.high, 1.2 * factors[count - 1]);
    }
    canvas_begin(out, FORMAT_INLINE_SVG, WIDTH, HEIGHT, &canvas);
    chart = chart_begin(&canvas, WIDTH, HEIGHT, x, (struct axis){"% of the systems solved", 0, 100, false});
    top = chart.box.top;
    for (int k = 0; k < scores->count; k++) {
        int count = find_factors(table, scores->all[k].name, factors);

        /* Stairs often coincide: each is drawn a little above the one before, so that none is hidden. */
        chart.box.top = top + spread * (0.5 - (k + 0.5) / scores->count);
        chart_line(&chart, corners, make_stairs(factors, count, scores->systems, corners), k);
    }
    canvas_end(&canvas);
done:
    free(factors);
    free(corners);
    return status;
}

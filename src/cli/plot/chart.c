#include "chart.h"

#include <math.h>

enum { LEFT = 52, TOP = 26, RIGHT = 22, BOTTOM = 42, MOST_TICKS = 12, STEPS = 6 };

/* A solve that diverges, or that is exact, must not squeeze the others flat. */
static const double least_residual = 1e-16, most_residual = 1e4;

/* From 0 at the low end to 1 at the high end. */
static double share_of(const struct axis *axis, double value)
{
    value = fmin(fmax(value, axis->low), axis->high);
    if (axis->is_logarithmic)
        return log(value / axis->low) / log(axis->high / axis->low);
    return (value - axis->low) / (axis->high - axis->low);
}

static struct point place(const struct chart *chart, double x, double y)
{
    return (struct point){chart->box.left + chart->box.width * share_of(&chart->x, x),
                          chart->box.top + chart->box.height * (1 - share_of(&chart->y, y))};
}

/* Value k of 1, 2, 5, 10, 20, ... */
static double round_number(int k)
{
    static const double leads[] = {1, 2, 5};
    int decade = (int)floor(k / 3.0);

    return leads[k - 3 * decade] * pow(10, decade);
}

static int choose_ticks(const struct axis *axis, double ticks[MOST_TICKS])
{
    double span = axis->is_logarithmic ? log10(axis->high / axis->low) : axis->high - axis->low, step = 1;
    int count = 0;

    for (int k = 1; span / step > STEPS; k++)
        step = round_number(k);
    for (int k = 0; k < MOST_TICKS; k++) {
        double tick = (ceil(axis->low / step) + k) * step;

        if (axis->is_logarithmic)
            tick = span <= 2.5 ? round_number(3 * (int)floor(log10(axis->low)) + k)
                               : pow(10, (floor(log10(axis->low) / step) + k) * step);
        if (tick >= axis->low * (1 - 1e-9) && tick <= axis->high * (1 + 1e-9))
            ticks[count++] = tick;
    }
    return count;
}

static void draw_ticks(const struct chart *chart, const struct axis *axis)
{
    double ticks[MOST_TICKS];
    bool is_x = axis == &chart->x;

    for (int k = 0, count = choose_ticks(axis, ticks); k < count; k++) {
        struct point line[] = {place(chart, is_x ? ticks[k] : -INFINITY, is_x ? -INFINITY : ticks[k]),
                               place(chart, is_x ? ticks[k] : INFINITY, is_x ? INFINITY : ticks[k])};
        struct point at = {line[0].x - (is_x ? 0 : 6), line[0].y + (is_x ? 16 : 4)};
        char text[32];

        if (axis->is_logarithmic && ticks[k] < 0.005)
            snprintf(text, sizeof text, "%.0fe%.0f", ticks[k] / pow(10, floor(log10(ticks[k]) + 1e-9)),
                     floor(log10(ticks[k]) + 1e-9));
        else
            snprintf(text, sizeof text, "%g", ticks[k]);
        canvas_line(chart->canvas, line, 2, INK_GRID);
        canvas_text(chart->canvas, at, is_x ? ANCHOR_MIDDLE : ANCHOR_END, text);
    }
}

struct chart chart_begin(struct canvas *canvas, int width, int height, struct axis x, struct axis y)
{
    struct chart chart = {canvas, {LEFT, TOP, width - LEFT - RIGHT, height - TOP - BOTTOM}, x, y};

    draw_ticks(&chart, &chart.x);
    draw_ticks(&chart, &chart.y);
    canvas_frame(canvas, chart.box);
    canvas_text(canvas, (struct point){LEFT + chart.box.width / 2, height - 8}, ANCHOR_MIDDLE, x.label);
    canvas_text(canvas, (struct point){LEFT, TOP - 9}, ANCHOR_START, y.label);
    return chart;
}

void chart_line(const struct chart *chart, struct point *points, int count, int ink)
{
    for (int k = 0; k < count; k++)
        points[k] = place(chart, points[k].x, points[k].y);
    canvas_line(chart->canvas, points, count, ink);
}

void chart_convergence(struct canvas *canvas, int width, int height, struct curve *curves, int count, int first_ink)
{
    struct axis x = {"iterations", 0, 1, false}, y = {"relative residual", 0.1, 1, true};
    struct chart chart;

    for (int k = 0; k < count; k++)
        for (const struct point *point = curves[k].points; point < curves[k].points + curves[k].count; point++) {
            x.high = fmax(x.high, point->x);
            y.low = fmin(y.low, fmax(point->y, least_residual));
            y.high = fmax(y.high, fmin(point->y, most_residual));
        }
    y.low = pow(10, floor(log10(y.low)));
    y.high = pow(10, ceil(log10(y.high)));
    chart = chart_begin(canvas, width, height, x, y);
    for (int k = 0; k < count; k++)
        chart_line(&chart, curves[k].points, curves[k].count, first_ink + k);
}

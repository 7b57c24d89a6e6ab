#include "curve.h"

#include <glib.h>
#include <math.h>
#include <stdlib.h>

static void halve(struct curve *curve)
{
    curve->count /= 2;
    for (int k = 0; k < curve->count; k++)
        curve->points[k] = curve->points[2 * k];
    curve->spacing = fmax(2, 2 * curve->spacing);
}

void curve_add(struct curve *curve, int iteration, double residual)
{
    const struct point *end = curve->points + curve->count;

    if (iteration == 0 && curve->count > 0)
        curve->start = end[-1].x;
    if (!isfinite(residual))
        return;
    if (curve->count >= 2 && end[-1].x - end[-2].x < curve->spacing)
        curve->count--;
    if (curve->count == CURVE_POINTS)
        halve(curve);
    curve->points[curve->count++] = (struct point){curve->start + iteration, residual};
}

char *curve_format(const struct curve *curve)
{
    GString *text = g_string_new("");
    int stride = (curve->count + CURVE_POINTS_IN_TEXT - 1) / CURVE_POINTS_IN_TEXT;

    for (int k = 0; k < curve->count; k++)
        if (k % stride == 0 || k == curve->count - 1)
            g_string_append_printf(text, "%s%.15g:%.2g", k ? " " : "", curve->points[k].x, curve->points[k].y);
    return g_string_free(text, FALSE);
}

void curve_parse(const char *text, struct curve *curve)
{
    char *end;

    for (*curve = (struct curve){0}; curve->count < CURVE_POINTS; text = end) {
        struct point point = {.x = strtod(text, &end)};

        if (*end != ':' || !isfinite(point.x) || !isfinite(point.y = strtod(end + 1, &end)))
            return;
        curve->points[curve->count++] = point;
    }
}

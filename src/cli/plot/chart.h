/* Lines over two axes. */
#pragma once

#include "canvas.h"
#include "curve.h"

#include <stdbool.h>

struct axis {
    const char *label;
    double low, high;
    bool is_logarithmic;
};

struct chart {
    struct canvas *canvas;
    struct box box; /* inside the axes */
    struct axis x, y;
};

/* Draws the axes and their labels on a canvas of this size. */
struct chart chart_begin(struct canvas *canvas, int width, int height, struct axis x, struct axis y);

/* Spoils the points. Those beyond an axis are drawn at its end. */
void chart_line(const struct chart *chart, struct point *points, int count, int ink);

/* The whole chart of residuals against iterations, with curve k in ink `first_ink` + k. Spoils the curves. */
void chart_convergence(struct canvas *canvas, int width, int height, struct curve *curves, int count, int first_ink);

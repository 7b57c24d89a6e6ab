/* The residuals of a solve, in bounded space however long it runs. */
#pragma once

#include "canvas.h"

enum { CURVE_POINTS = 1024, CURVE_POINTS_IN_TEXT = 64 };

/* A zeroed curve is empty. x counts the iterations of all attempts, and y is the relative residual. */
struct curve {
    struct point points[CURVE_POINTS];
    int count;
    double spacing; /* the least distance between points, the last one aside */
    double start;   /* of the attempt */
};

/* Iteration 0 begins an attempt. */
void curve_add(struct curve *curve, int iteration, double residual);

/* A sample of the points, with the last one, for g_free: "0:1 5:0.031 9:4.2e-09". */
char *curve_format(const struct curve *curve);

/* Takes the points up to the first that is malformed. */
void curve_parse(const char *text, struct curve *curve);

/* One drawing, made as SVG or as PNG by the same calls. x runs to the right and y downwards. */
#pragma once

#include <cairo.h>
#include <stdint.h>
#include <stdio.h>

struct point {
    double x, y;
};

struct box {
    double left, top, width, height;
};

struct image {
    int width, height;
    uint32_t *pixels; /* by rows, as 0xAARRGGBB */
};

/* Inline SVG, for a page, has no background and takes the page's colour of text. */
enum format { FORMAT_SVG, FORMAT_INLINE_SVG, FORMAT_PNG };

/* The series of a chart have the inks from 0 up. */
enum { INK_GRID = -2, INK_TEXT = -1 };

enum anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END };

/* cairo draws a PNG. Its SVG would turn text into outlines, and could not follow a page's theme. */
struct canvas {
    FILE *out;
    cairo_t *cairo; /* NULL for SVG */
};

struct canvas canvas_begin(FILE *out, enum format format, int width, int height);
void canvas_end(struct canvas *canvas);

void canvas_line(struct canvas *canvas, const struct point *points, int count, int ink);
void canvas_frame(struct canvas *canvas, struct box box);

/* `text` holds no markup, and `at` is on its baseline. */
void canvas_text(struct canvas *canvas, struct point at, enum anchor anchor, const char *text);

/* Stretches the image over the box, without smoothing. */
void canvas_image(struct canvas *canvas, struct box box, const struct image *image);

/* As "data:image/png;base64,...", for HTML and SVG. */
void image_print_address(FILE *out, const struct image *image);

/* One drawing, made as SVG or as PNG by the same calls. */
#pragma once

#include "image.h"

#include <stdio.h>

/* Inline SVG, for a page, has no background and takes the page's colour of text. */
enum format { FORMAT_SVG, FORMAT_INLINE_SVG, FORMAT_PNG };

/* The series of a chart have the inks from 0 up. */
enum { INK_GRID = -2, INK_TEXT = -1 };

enum anchor { ANCHOR_START, ANCHOR_MIDDLE, ANCHOR_END };

struct canvas {
    FILE *out;
    struct image image; /* of a PNG */
    enum format format;
    bool has_failed; /* memory ran out */
};

void canvas_begin(FILE *out, enum format format, int width, int height, struct canvas *canvas);

/* False if memory ran out on the way. */
bool canvas_end(struct canvas *canvas);

void canvas_line(struct canvas *canvas, const struct point *points, int count, int ink);
void canvas_frame(struct canvas *canvas, struct box box);

/* `text` holds no markup, and `at` is on its baseline. */
void canvas_text(struct canvas *canvas, struct point at, enum anchor anchor, const char *text);
void canvas_image(struct canvas *canvas, struct box box, const struct image *image);

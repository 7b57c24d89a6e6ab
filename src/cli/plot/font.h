/* Lettering for images, in pen strokes: the digits, the small letters and the few other signs that labels use. */
#pragma once

#include "image.h"

double font_width(const char *text, double size);

/* `origin` is the left end of the baseline. A sign that the font lacks is left blank. */
void font_draw(struct image *image, struct point origin, double size, const char *text, uint32_t colour);

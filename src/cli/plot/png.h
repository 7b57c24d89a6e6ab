/* Images as PNG. Both calls are false if memory runs out. */
#pragma once

#include "image.h"

#include <stdio.h>

bool png_print(FILE *out, const struct image *image);

/* As "data:image/png;base64,...", for HTML and SVG. */
bool png_print_address(FILE *out, const struct image *image);

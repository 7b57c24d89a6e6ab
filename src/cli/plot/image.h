/* Pictures made of pixels. x runs to the right and y downwards, and a colour is 0xRRGGBB. */
#pragma once

#include <stdbool.h>
#include <stdint.h>

struct point {
    double x, y;
};

struct box {
    double left, top, width, height;
};

struct pixel {
    unsigned char red, green, blue, alpha;
};

/* A zeroed image owns nothing. */
struct image {
    int width, height;
    struct pixel *pixels; /* by rows */
};

/* Transparent throughout. False if memory runs out. */
bool image_create(int width, int height, struct image *image);
void image_free(struct image *image);

/* Makes the pixel opaque, moving its colour by `share` towards this one. Places outside the image are ignored. */
void image_blend(struct image *image, int x, int y, uint32_t colour, double share);

/* With smooth edges and round ends. */
void image_line(struct image *image, struct point from, struct point to, double width, uint32_t colour);

/* Stretches `source` over the box, without smoothing. */
void image_paste(struct image *image, struct box box, const struct image *source);

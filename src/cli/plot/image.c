#include "image.h"

#include <math.h>
#include <stdlib.h>

bool image_create(int width, int height, struct image *image)
{
    *image = (struct image){width, height, calloc((size_t)width * (size_t)height, sizeof *image->pixels)};
    return image->pixels != NULL;
}

void image_free(struct image *image)
{
    free(image->pixels);
    *image = (struct image){0};
}

static struct pixel *pixel_at(const struct image *image, int x, int y)
{
    return x >= 0 && x < image->width && y >= 0 && y < image->height ? &image->pixels[y * image->width + x] : NULL;
}

static unsigned char mix(unsigned char from, uint32_t to, double share)
{
    return (unsigned char)lround(from + share * ((double)(to & 0xFF) - from));
}

void image_blend(struct image *image, int x, int y, uint32_t colour, double share)
{
    struct pixel *pixel = pixel_at(image, x, y);

    if (pixel)
        *pixel = (struct pixel){mix(pixel->red, colour >> 16, share), mix(pixel->green, colour >> 8, share),
                                mix(pixel->blue, colour, share), UINT8_MAX};
}

static double distance_to_line(struct point point, struct point from, struct point to)
{
    double x = point.x - from.x, y = point.y - from.y, dx = to.x - from.x, dy = to.y - from.y;
    double along = dx == 0 && dy == 0 ? 0 : fmin(fmax((x * dx + y * dy) / (dx * dx + dy * dy), 0), 1);

    return hypot(x - along * dx, y - along * dy);
}

void image_line(struct image *image, struct point from, struct point to, double width, uint32_t colour)
{
    for (int y = (int)(fmin(from.y, to.y) - width - 1); y <= fmax(from.y, to.y) + width; y++)
        for (int x = (int)(fmin(from.x, to.x) - width - 1); x <= fmax(from.x, to.x) + width; x++) {
            double cover = (width + 1) / 2 - distance_to_line((struct point){x + 0.5, y + 0.5}, from, to);

            if (cover > 0)
                image_blend(image, x, y, colour, fmin(cover, 1));
        }
}

void image_paste(struct image *image, struct box box, const struct image *source)
{
    int width = (int)box.width, height = (int)box.height;

    for (int y = 0; y < height; y++)
        for (int x = 0; x < width; x++) {
            const struct pixel *from = pixel_at(source, x * source->width / width, y * source->height / height);
            struct pixel *to = pixel_at(image, (int)box.left + x, (int)box.top + y);

            if (to && from->alpha > 0)
                *to = *from;
        }
}

#include "spy.h"

#include "../arrays.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* One shade a decade, from 1e-6 of the largest entry (or less) up to it. */
static const uint32_t shades[] = {0x8DB6E2, 0x6497E0, 0x6A77DC, 0x955FCB, 0xC64F9B, 0xE5484D};

enum { SHADES = sizeof shades / sizeof *shades };

static int pixels_for(int64_t length, int64_t longest, int side)
{
    return (int)fmax(1, longest <= side ? (double)length : round((double)length * side / (double)longest));
}

/* Half the magnitude, which cannot overflow. A stored zero shows, as the least there is. */
static double size_of(const struct arrays *a, int32_t p)
{
    const double *value = a->values + (size_t)p * a->parts;

    return fmax(a->parts == 2 ? hypot(value[0] / 2, value[1] / 2) : fabs(value[0] / 2), DBL_TRUE_MIN);
}

/* Returns the largest of all. */
static double find_largest(const struct arrays *a, const struct image *image, double *blocks)
{
    double largest = 0;

    for (int64_t i = 0; i < a->rows; i++) {
        double *line = blocks + i * image->height / a->rows * image->width;

        for (int32_t p = a->starts[i]; p < a->starts[i + 1]; p++) {
            double *block = line + (int64_t)a->columns[p] * image->width / a->cols;

            *block = fmax(*block, size_of(a, p));
            largest = fmax(largest, *block);
        }
    }
    return largest;
}

clspai_status spy_create(struct run *run, const clspai_matrix *matrix, int side, struct image *image)
{
    struct arrays a = {0};
    double *blocks = calloc((size_t)side * (size_t)side, sizeof *blocks), largest;
    int64_t longest;
    clspai_status status;

    TRY(arrays_export(run, matrix, &a));
    longest = a.rows > a.cols ? a.rows : a.cols;
    if (!blocks || !image_create(pixels_for(a.cols, longest, side), pixels_for(a.rows, longest, side), image))
        TRY(out_of_memory(run));
    largest = find_largest(&a, image, blocks);
    for (int k = 0; k < image->width * image->height; k++)
        if (blocks[k] > 0)
            image_blend(image, k % image->width, k / image->width,
                        shades[SHADES - 1 - (int)fmin(log10(largest / blocks[k]), SHADES - 1)], 1);
done:
    free(blocks);
    arrays_free(&a);
    return status;
}

void spy_draw_key(struct canvas *canvas, struct point corner)
{
    struct pixel pixels[SHADES] = {{0}};
    struct image bar = {SHADES, 1, pixels};
    struct box box = {corner.x + 200, corner.y + 5, 18 * SHADES, 10};
    char text[64];

    for (int k = 0; k < SHADES; k++)
        image_blend(&bar, k, 0, shades[k], 1);
    snprintf(text, sizeof text, "entry over the largest: 1e-%d", SHADES);
    canvas_text(canvas, (struct point){box.left - 6, box.top + 9}, ANCHOR_END, text);
    canvas_image(canvas, box, &bar);
    canvas_text(canvas, (struct point){box.left + box.width + 6, box.top + 9}, ANCHOR_START, "1");
}

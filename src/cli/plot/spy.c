#include "spy.h"

#include "../arrays.h"

#include <float.h>
#include <math.h>

/* One shade a decade, from 1e-6 of the largest entry (or less) up to it. */
static uint32_t shades[] = {0xFF8DB6E2, 0xFF6497E0, 0xFF6A77DC, 0xFF955FCB, 0xFFC64F9B, 0xFFE5484D};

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

struct image spy_create(struct run *run, const clspai_matrix *matrix, int side)
{
    struct arrays a = arrays_export(run, matrix);
    int64_t longest = MAX(a.rows, a.cols);
    struct image image = {pixels_for(a.cols, longest, side), pixels_for(a.rows, longest, side),
                          g_new0(uint32_t, side * side)};
    double *blocks = g_new0(double, side *side), largest = find_largest(&a, &image, blocks);

    for (int k = 0; k < image.width * image.height; k++)
        if (blocks[k] > 0)
            image.pixels[k] = shades[SHADES - 1 - (int)fmin(log10(largest / blocks[k]), SHADES - 1)];
    g_free(blocks);
    arrays_free(&a);
    return image;
}

void spy_draw_key(struct canvas *canvas, struct point corner)
{
    struct image bar = {SHADES, 1, shades};
    struct box box = {corner.x + 200, corner.y + 5, 18 * SHADES, 10};
    char text[64];

    snprintf(text, sizeof text, "entry over the largest: 1e-%d", SHADES);
    canvas_text(canvas, (struct point){box.left - 6, box.top + 9}, ANCHOR_END, text);
    canvas_image(canvas, box, &bar);
    canvas_text(canvas, (struct point){box.left + box.width + 6, box.top + 9}, ANCHOR_START, "1");
}

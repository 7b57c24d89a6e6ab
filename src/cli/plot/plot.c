#include "plot.h"

#include "../outputs.h"
#include "../report/document.h"
#include "../report/text.h"
#include "chart.h"
#include "spy.h"

#include <math.h>
#include <string.h>
#include <strings.h>

enum { SIDE = 384, MARGIN = 24, HEADING = 32, THINNEST = 8, CHART_WIDTH = 640, CHART_HEIGHT = 400 };

static bool ends_in(const char *path, const char *ending)
{
    return strrchr(path, '.') && strcasecmp(strrchr(path, '.'), ending) == 0;
}

static enum format format_of(const char *path)
{
    return ends_in(path, ".png") ? FORMAT_PNG : FORMAT_SVG;
}

clspai_status plot_validate(struct run *run)
{
    const char *path = flags_given(&run->flags, "plot");

    if (path && !output_is_standard(path) && !ends_in(path, ".png") && !ends_in(path, ".svg"))
        return complain(run, CLSPAI_ERROR_ARGUMENT, "--plot takes a name that ends in .svg or .png, not '%s'", path);
    return CLSPAI_OK;
}

static void draw_matrix(struct run *run, struct canvas *canvas, int place, const char *name,
                        const clspai_matrix *matrix)
{
    double rows = (double)clspai_matrix_rows(matrix), cols = (double)clspai_matrix_cols(matrix);
    double scale = SIDE / fmax(1, fmax(rows, cols));
    struct box box = {MARGIN + place * (SIDE + MARGIN), HEADING, fmax(THINNEST, round(cols * scale)),
                      fmax(THINNEST, round(rows * scale))};
    struct image image = spy_create(run, matrix, SIDE);
    char heading[192];

    snprintf(heading, sizeof heading, "%s: %s x %s, %s", name, text_count(rows).text, text_count(cols).text,
             text_entries((double)clspai_matrix_entries(matrix)).text);
    canvas_text(canvas, (struct point){box.left, HEADING - 9}, ANCHOR_START, heading);
    canvas_image(canvas, box, &image);
    canvas_frame(canvas, (struct box){box.left - 1, box.top - 1, box.width + 2, box.height + 2});
    g_free(image.pixels);
}

clspai_status plot_matrices(struct run *run, const clspai_matrix *a, const clspai_matrix *m)
{
    const char *path = flags_given(&run->flags, "plot");
    struct document document;
    struct canvas canvas;

    if (!path)
        return CLSPAI_OK;
    canvas = canvas_begin(document_begin(&document), format_of(path), MARGIN + (m ? 2 : 1) * (SIDE + MARGIN),
                          2 * HEADING + SIDE + 8);
    draw_matrix(run, &canvas, 0, "A", a);
    if (m)
        draw_matrix(run, &canvas, 1, result_says(&run->result, "method", "fsai") ? "G" : "M", m);
    spy_draw_key(&canvas, (struct point){MARGIN, HEADING + SIDE + 10});
    canvas_end(&canvas);
    return document_write(run, &document, path);
}

clspai_status plot_convergence(struct run *run, struct curve *curve)
{
    const char *path = flags_given(&run->flags, "plot");
    struct document document;
    struct canvas canvas;

    if (!path)
        return CLSPAI_OK;
    canvas = canvas_begin(document_begin(&document), format_of(path), CHART_WIDTH, CHART_HEIGHT);
    chart_convergence(&canvas, CHART_WIDTH, CHART_HEIGHT, curve, 1, 1);
    canvas_end(&canvas);
    return document_write(run, &document, path);
}

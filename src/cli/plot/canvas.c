#include "canvas.h"

#include "../report/document.h"

enum { PIXELS_PER_UNIT = 2, TEXT_SIZE = 12, TEXT_COLOUR = 0x24292F, GRID_COLOUR = 0xD8DBDF };

/* Of middling lightness, to show on white and on black. After one round they come again, dashed. */
static const uint32_t series_colours[] = {0x8C939D, 0x2F7FE0, 0xE8960C, 0x1FA67A,
                                          0xB565D9, 0xE5484D, 0x21B5CF, 0xA1774F};

enum { COLOURS = sizeof series_colours / sizeof *series_colours };

static cairo_status_t write_bytes(void *out, const unsigned char *bytes, unsigned size)
{
    return fwrite(bytes, 1, size, out) == size ? CAIRO_STATUS_SUCCESS : CAIRO_STATUS_WRITE_ERROR;
}

static cairo_surface_t *surface_of(const struct image *image)
{
    return cairo_image_surface_create_for_data((unsigned char *)image->pixels, CAIRO_FORMAT_ARGB32, image->width,
                                               image->height, image->width * (int)sizeof *image->pixels);
}

static void set_colour(cairo_t *cairo, uint32_t colour)
{
    cairo_set_source_rgb(cairo, (colour >> 16) / 255.0, (colour >> 8 & 0xFF) / 255.0, (colour & 0xFF) / 255.0);
}

static cairo_t *begin_png(int width, int height)
{
    cairo_surface_t *surface =
        cairo_image_surface_create(CAIRO_FORMAT_RGB24, PIXELS_PER_UNIT * width, PIXELS_PER_UNIT * height);
    cairo_t *cairo = cairo_create(surface);

    cairo_surface_destroy(surface);
    cairo_scale(cairo, PIXELS_PER_UNIT, PIXELS_PER_UNIT);
    set_colour(cairo, 0xFFFFFF);
    cairo_paint(cairo);
    cairo_set_line_join(cairo, CAIRO_LINE_JOIN_ROUND);
    /* cairo's own font, since a compute node may have no other. */
    cairo_select_font_face(cairo, "@cairo:", CAIRO_FONT_SLANT_NORMAL, CAIRO_FONT_WEIGHT_NORMAL);
    cairo_set_font_size(cairo, TEXT_SIZE);
    return cairo;
}

struct canvas canvas_begin(FILE *out, enum format format, int width, int height)
{
    if (format == FORMAT_PNG)
        return (struct canvas){out, begin_png(width, height)};
    fprintf(out, "<svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" font-size=\"%d\" fill=\"currentColor\"", width,
            height, width, height, TEXT_SIZE);
    if (format == FORMAT_INLINE_SVG)
        fputs(">", out);
    else
        fprintf(out,
                " xmlns=\"http://www.w3.org/2000/svg\" font-family=\"sans-serif\" color=\"#%06X\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                (unsigned)TEXT_COLOUR);
    return (struct canvas){.out = out};
}

void canvas_end(struct canvas *canvas)
{
    if (canvas->cairo)
        require_memory(cairo_status(canvas->cairo) == CAIRO_STATUS_SUCCESS &&
                       cairo_surface_write_to_png_stream(cairo_get_target(canvas->cairo), write_bytes, canvas->out) ==
                           CAIRO_STATUS_SUCCESS);
    else
        fputs("</svg>\n", canvas->out);
    cairo_destroy(canvas->cairo);
}

static void print_line(FILE *out, const struct point *points, int count, int ink)
{
    fputs("<path fill=\"none\" d=\"M", out);
    for (int k = 0; k < count; k++)
        fprintf(out, " %.1f,%.1f", points[k].x, points[k].y);
    if (ink < 0)
        fprintf(out, "\" stroke=\"currentColor\" opacity=\"%s\"/>\n", ink == INK_GRID ? ".15" : ".6");
    else
        fprintf(out, "\" stroke=\"#%06X\" stroke-width=\"2\" stroke-linejoin=\"round\"%s/>\n",
                (unsigned)series_colours[ink % COLOURS], ink < COLOURS ? "" : " stroke-dasharray=\"5 3\"");
}

void canvas_line(struct canvas *canvas, const struct point *points, int count, int ink)
{
    if (canvas->cairo) {
        set_colour(canvas->cairo, ink >= 0          ? series_colours[ink % COLOURS]
                                  : ink == INK_GRID ? GRID_COLOUR
                                                    : TEXT_COLOUR);
        cairo_set_line_width(canvas->cairo, ink >= 0 ? 2 : 0.7);
        cairo_new_path(canvas->cairo);
        for (int k = 0; k < count; k++)
            cairo_line_to(canvas->cairo, points[k].x, points[k].y);
        cairo_stroke(canvas->cairo);
    } else if (count > 0) {
        print_line(canvas->out, points, count, ink);
    }
}

void canvas_frame(struct canvas *canvas, struct box box)
{
    double right = box.left + box.width, bottom = box.top + box.height;
    struct point corners[] = {
        {box.left, box.top}, {right, box.top}, {right, bottom}, {box.left, bottom}, {box.left, box.top}};

    canvas_line(canvas, corners, sizeof corners / sizeof *corners, INK_TEXT);
}

void canvas_text(struct canvas *canvas, struct point at, enum anchor anchor, const char *text)
{
    static const char *const anchors[] = {"start", "middle", "end"};
    cairo_text_extents_t extents;

    if (!canvas->cairo) {
        fprintf(canvas->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", at.x, at.y, anchors[anchor],
                text);
        return;
    }
    set_colour(canvas->cairo, TEXT_COLOUR);
    cairo_text_extents(canvas->cairo, text, &extents);
    cairo_move_to(canvas->cairo, at.x - extents.x_advance * anchor / ANCHOR_END, at.y);
    cairo_show_text(canvas->cairo, text);
}

static void paint_image(cairo_t *cairo, struct box box, const struct image *image)
{
    cairo_surface_t *surface = surface_of(image);

    cairo_save(cairo);
    cairo_translate(cairo, box.left, box.top);
    cairo_scale(cairo, box.width / image->width, box.height / image->height);
    cairo_set_source_surface(cairo, surface, 0, 0);
    cairo_pattern_set_filter(cairo_get_source(cairo), CAIRO_FILTER_NEAREST);
    cairo_paint(cairo);
    cairo_restore(cairo);
    cairo_surface_destroy(surface);
}

void canvas_image(struct canvas *canvas, struct box box, const struct image *image)
{
    if (canvas->cairo) {
        paint_image(canvas->cairo, box, image);
        return;
    }
    fprintf(canvas->out,
            "<image x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" preserveAspectRatio=\"none\" "
            "image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" href=\"",
            box.left, box.top, box.width, box.height);
    image_print_address(canvas->out, image);
    fputs("\"/>\n", canvas->out);
}

void image_print_address(FILE *out, const struct image *image)
{
    cairo_surface_t *surface = surface_of(image);
    struct document png;
    char *base64;

    require_memory(cairo_surface_write_to_png_stream(surface, write_bytes, document_begin(&png)) ==
                   CAIRO_STATUS_SUCCESS);
    document_flush(&png);
    base64 = g_base64_encode((const unsigned char *)png.bytes, png.size);
    fprintf(out, "data:image/png;base64,%s", base64);
    g_free(base64);
    document_free(&png);
    cairo_surface_destroy(surface);
}

#include "canvas.h"

#include "font.h"
#include "png.h"

#include <string.h>

enum { PIXELS_PER_UNIT = 2, TEXT_SIZE = 12, TEXT_COLOUR = 0x24292F, GRID_COLOUR = 0xD8DBDF };

/* Of middling lightness, to show on white and on black. After one round they come again, dashed. */
static const uint32_t series_colours[] = {0x8C939D, 0x2F7FE0, 0xE8960C, 0x1FA67A,
                                          0xB565D9, 0xE5484D, 0x21B5CF, 0xA1774F};

enum { COLOURS = sizeof series_colours / sizeof *series_colours };

void canvas_begin(FILE *out, enum format format, int width, int height, struct canvas *canvas)
{
    struct image *image = &canvas->image;

    *canvas = (struct canvas){.out = out, .format = format};
    if (format != FORMAT_PNG)
        fprintf(out, "<svg width=\"%d\" height=\"%d\" viewBox=\"0 0 %d %d\" font-size=\"%d\" fill=\"currentColor\"",
                width, height, width, height, TEXT_SIZE);
    if (format == FORMAT_INLINE_SVG)
        fputs(">", out);
    else if (format == FORMAT_SVG)
        fprintf(out,
                " xmlns=\"http://www.w3.org/2000/svg\" font-family=\"sans-serif\" color=\"#%06X\">\n"
                "<rect width=\"100%%\" height=\"100%%\" fill=\"white\"/>\n",
                (unsigned)TEXT_COLOUR);
    else if (image_create(PIXELS_PER_UNIT * width, PIXELS_PER_UNIT * height, image))
        memset(image->pixels, UINT8_MAX, (size_t)(image->width * image->height) * sizeof *image->pixels);
    else
        *canvas = (struct canvas){.format = format, .has_failed = true};
}

bool canvas_end(struct canvas *canvas)
{
    if (canvas->format != FORMAT_PNG)
        fputs("</svg>\n", canvas->out);
    else if (!canvas->has_failed)
        canvas->has_failed = !png_print(canvas->out, &canvas->image);
    image_free(&canvas->image);
    return !canvas->has_failed;
}

static struct point in_pixels(struct point point)
{
    return (struct point){PIXELS_PER_UNIT * point.x, PIXELS_PER_UNIT * point.y};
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
    uint32_t colour = ink >= 0 ? series_colours[ink % COLOURS] : ink == INK_GRID ? GRID_COLOUR : TEXT_COLOUR;

    if (canvas->format != FORMAT_PNG && count > 0)
        print_line(canvas->out, points, count, ink);
    for (int k = 1; k < count && canvas->format == FORMAT_PNG; k++)
        image_line(&canvas->image, in_pixels(points[k - 1]), in_pixels(points[k]),
                   PIXELS_PER_UNIT * (ink >= 0 ? 2 : 0.7), colour);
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

    if (canvas->format != FORMAT_PNG) {
        fprintf(canvas->out, "<text x=\"%.1f\" y=\"%.1f\" text-anchor=\"%s\">%s</text>\n", at.x, at.y, anchors[anchor],
                text);
        return;
    }
    at.x -= font_width(text, TEXT_SIZE) * anchor / ANCHOR_END;
    font_draw(&canvas->image, in_pixels(at), PIXELS_PER_UNIT * TEXT_SIZE, text, TEXT_COLOUR);
}

void canvas_image(struct canvas *canvas, struct box box, const struct image *image)
{
    struct point corner = in_pixels((struct point){box.left, box.top});

    if (canvas->format == FORMAT_PNG) {
        image_paste(&canvas->image,
                    (struct box){corner.x, corner.y, PIXELS_PER_UNIT * box.width, PIXELS_PER_UNIT * box.height}, image);
        return;
    }
    fprintf(canvas->out,
            "<image x=\"%g\" y=\"%g\" width=\"%g\" height=\"%g\" preserveAspectRatio=\"none\" "
            "image-rendering=\"optimizeSpeed\" style=\"image-rendering:pixelated\" href=\"",
            box.left, box.top, box.width, box.height);
    canvas->has_failed |= !png_print_address(canvas->out, image);
    fputs("\"/>\n", canvas->out);
}

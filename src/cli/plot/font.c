#include "font.h"

enum { BASELINE = 6, GAP = 2, BLANK_WIDTH = 2, UNITS_IN_SIZE = 9 };

/* Each pair of digits is a point (x, y) with y downwards, and a space lifts the pen. */
static const char *const glyphs[128] = {
    ['0'] = "103041453616050110",
    ['1'] = "112026 1636",
    ['2'] = "01103041420646",
    ['3'] = "01103041423323 334445361605",
    ['4'] = "36300444",
    ['5'] = "400002324345361605",
    ['6'] = "30100105163645443303",
    ['7'] = "004016",
    ['8'] = "13020110304142331304051636454433",
    ['9'] = "16364541301001021343",
    ['A'] = "062046 1434",
    ['G'] = "41301001051636454323",
    ['M'] = "0600346066",
    ['a'] = "12324346 4414051646",
    ['b'] = "0006 0312324345361605",
    ['c'] = "421203051646",
    ['d'] = "4046 4332120305163645",
    ['e'] = "044443321203051646",
    ['f'] = "30201116 0232",
    ['g'] = "42473818 4332120305163645",
    ['h'] = "0006 0312324346",
    ['i'] = "0206 0000",
    ['j'] = "12170808 1010",
    ['k'] = "0006 320436",
    ['l'] = "0006",
    ['m'] = "0206 0312223336 3342526366",
    ['n'] = "0206 0312324346",
    ['o'] = "123243453616050312",
    ['p'] = "0208 0312324345361605",
    ['q'] = "4248 4332120305163645",
    ['r'] = "0206 042232",
    ['s'] = "4212031434453606",
    ['t'] = "10152636 0232",
    ['u'] = "0205163645 4246",
    ['v'] = "022642",
    ['w'] = "0216335662",
    ['x'] = "0246 4206",
    ['y'] = "0226 422618",
    ['z'] = "02420646",
    ['.'] = "0606",
    [','] = "1607",
    [':'] = "0303 0606",
    ['-'] = "0434",
    ['+'] = "0444 2226",
};

static const char *glyph_of(unsigned char sign)
{
    return sign < sizeof glyphs / sizeof *glyphs && glyphs[sign] ? glyphs[sign] : "";
}

static int advance(const char *glyph)
{
    int width = *glyph ? 0 : BLANK_WIDTH;

    for (; *glyph; glyph += 2 + (glyph[2] == ' '))
        width = *glyph - '0' > width ? *glyph - '0' : width;
    return width + GAP;
}

double font_width(const char *text, double size)
{
    int units = -GAP;

    for (; *text; text++)
        units += advance(glyph_of((unsigned char)*text));
    return units * size / UNITS_IN_SIZE;
}

static struct point place(const char *pair, struct point origin, double unit)
{
    return (struct point){origin.x + unit * (pair[0] - '0'), origin.y + unit * (pair[1] - '0' - BASELINE)};
}

void font_draw(struct image *image, struct point origin, double size, const char *text, uint32_t colour)
{
    double unit = size / UNITS_IN_SIZE;

    for (; *text; text++) {
        const char *glyph = glyph_of((unsigned char)*text);

        for (const char *pair = glyph; *pair; pair += 2 + (pair[2] == ' '))
            if (pair[2] && pair[2] != ' ')
                image_line(image, place(pair, origin, unit), place(pair + 2, origin, unit), 0.8 * unit, colour);
        origin.x += unit * advance(glyph);
    }
}

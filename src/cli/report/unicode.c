#include "unicode.h"

#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

int unicode_length(const unsigned char *text)
{
    static const unsigned least[] = {0, 0, 0x80, 0x800, 0x10000};
    int length = (*text >= 0xC0) + (*text >= 0xE0) + (*text >= 0xF0) + 1;
    unsigned code = *text & (0xFFU >> length);

    if (length == 1)
        return *text < 0x80;
    for (int k = 1; k < length; k++) {
        if ((text[k] & 0xC0) != 0x80)
            return 0;
        code = code << 6 | (text[k] & 0x3FU);
    }
    return code >= least[length] && code <= 0x10FFFF && (code < 0xD800 || code > 0xDFFF) ? length : 0;
}

static bool is_control(const unsigned char *text)
{
    return *text < ' ' || *text == 0x7F || (*text == 0xC2 && text[1] < 0xA0);
}

char *unicode_printable(const char *text)
{
    char *copy = calloc(strlen(text) + 1, sizeof "\\xNN"), *end = copy;

    for (const unsigned char *next = (const unsigned char *)text; copy && *next;) {
        int length = unicode_length(next);

        if (length == 0 || is_control(next) || (*next == '\\' && next[1] == 'x'))
            end += snprintf(end, sizeof "\\xNN", "\\x%02X", *next++);
        else
            while (length-- > 0)
                *end++ = (char)*next++;
    }
    return copy;
}

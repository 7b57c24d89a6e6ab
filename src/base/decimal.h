/* Decimal conversion that is exact and ignores the locale. */
#pragma once

#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Enough for any double and a terminator. */
enum { DECIMAL_SIZE = 32 };

/* Reads a number from [text, end) and returns where it ends, or NULL if none is there or it is out of range. */
const char *decimal_parse(const char *text, const char *end, double *out);

/* The same, but a number out of range is rounded to zero or to infinity. */
const char *decimal_parse_rounded(const char *text, const char *end, double *out);

/* Writes the digits of `value`, not terminated, and returns where they end. */
char *decimal_format_index(uint32_t value, char *text);

/* Writes the shortest text that reads back as `value`, terminated, and returns where the terminator is. */
char *decimal_format(double value, char *text);

#ifdef __cplusplus
}
#endif

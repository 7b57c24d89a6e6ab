#include "base/decimal.h"

#include <charconv>

const char *decimal_parse(const char *text, const char *end, double *out)
{
    const std::from_chars_result result = std::from_chars(text, end, *out);

    return result.ec == std::errc() ? result.ptr : nullptr;
}

char *decimal_format(double value, char *text)
{
    char *end = std::to_chars(text, text + DECIMAL_SIZE - 1, value).ptr;

    *end = '\0';
    return end;
}

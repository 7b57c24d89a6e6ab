#include "base/decimal.h"

#include <algorithm>
#include <charconv>
#include <cmath>

const char *decimal_parse(const char *text, const char *end, double *out)
{
    const std::from_chars_result result = std::from_chars(text, end, *out);

    return result.ec == std::errc() ? result.ptr : nullptr;
}

/* The decimal exponent, give or take one, of a well-formed number that is not zero. */
static double order_of_magnitude(const char *text, const char *end)
{
    const char *letter = std::find_if(text, end, [](char c) { return c == 'e' || c == 'E'; });
    const char *point = std::find(text, letter, '.');
    const char *leading = std::find_if(text, letter, [](char c) { return c >= '1' && c <= '9'; });
    double exponent = 0;

    for (const char *at = letter; at < end; at++)
        if (*at >= '0' && *at <= '9')
            exponent = 10 * exponent + (*at - '0');
    return static_cast<double>(point - leading) + (letter < end && letter[1] == '-' ? -exponent : exponent);
}

const char *decimal_parse_rounded(const char *text, const char *end, double *out)
{
    const std::from_chars_result result = std::from_chars(text, end, *out);

    if (result.ec == std::errc::result_out_of_range)
        *out = std::copysign(order_of_magnitude(text, result.ptr) < 0 ? 0.0 : HUGE_VAL, *text == '-' ? -1.0 : 1.0);
    return result.ec == std::errc::invalid_argument ? nullptr : result.ptr;
}

char *decimal_format_index(uint32_t value, char *text)
{
    return std::to_chars(text, text + DECIMAL_SIZE, value).ptr;
}

char *decimal_format(double value, char *text)
{
    char *end = std::to_chars(text, text + DECIMAL_SIZE - 1, value).ptr;

    *end = '\0';
    return end;
}

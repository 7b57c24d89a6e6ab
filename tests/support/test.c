#include "support/test.h"

#include <math.h>
#include <string.h>

void expect_status(const struct log *log, clspai_status actual, clspai_status expected, const char *words,
                   const char *file, int line)
{
    if (actual == expected && strstr(log->message, words))
        return;
    print_error("status %d with \"%s\"; expected %d with \"%s\"\n", actual, log->message, expected, words);
    _fail(file, line);
}

void expect_near(double actual, double expected, double tolerance, const char *file, int line)
{
    if (fabs(actual - expected) <= tolerance)
        return;
    print_error("%.17g is not within %g of %.17g\n", actual, tolerance, expected);
    _fail(file, line);
}

double random_unit(uint64_t *seed)
{
    uint64_t mixed = *seed = *seed * 6364136223846793005U + 1442695040888963407U;

    mixed = (mixed ^ mixed >> 32) * 0xd6e8feb86659fd93U;
    return (double)(mixed >> 11) * 0x1p-53;
}

int random_below(uint64_t *seed, int bound)
{
    return (int)(random_unit(seed) * bound);
}

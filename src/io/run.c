#include "io/run.h"

#include "base/decimal.h"
#include "io/fields.h"

#include <math.h>

/* False, with the run as it was, for any other line. A padded zero, as in 1,05, is evidence for the careful way. */
static inline bool parse_row(struct run *run)
{
    char *at = run->lines.begin;
    int64_t bare[2] = {0, 0};
    bool has_point = false;

    for (int64_t j = 0; j < run->cols; j++) {
        const char *stop, *digit;
        double value;

        if (j > 0 && *at++ != run->separator)
            return false;
        while (*at == ' ')
            at++;
        if (!(stop = decimal_parse(at, run->lines.end, &value)) || !isfinite(value) ||
            (at[0] == '0' && is_digit(at[1])))
            return false;
        run->values[run->rows * run->cols + j] = value;
        for (digit = at + (*at == '-'); is_digit(*digit);)
            digit++;
        bare[j > 0] += digit == stop;
        has_point |= *digit == '.';
        at += stop - at;
    }
    if (*(at += *at == ' ') != '\n' || line_is_too_long((struct span){run->lines.begin, at}))
        return false;
    run->lines.begin = at + 1;
    run->rows++;
    run->bare[0] += bare[0];
    run->bare[1] += bare[1];
    if (has_point && run->first_point == 0)
        run->first_point = run->rows;
    return true;
}

void run_parse(void *runs, int k)
{
    /* A copy, since neighbouring runs share cache lines. */
    struct run run = ((struct run *)runs)[k];

    while (span_size(run.lines) > 0 && parse_row(&run))
        continue;
    ((struct run *)runs)[k] = run;
}

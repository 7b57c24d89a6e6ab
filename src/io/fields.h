/* One line as people, spreadsheets and Fortran write it: its fields, and the numbers in them. */
#pragma once

#include "io/text.h"

enum { MOST_FIELDS = 6, QUOTE_SIZE = 48 };

/* The decimal mark of a number. MARK_DOUBTFUL_COMMA is one that could also separate thousands, as in 1,234. */
enum mark { MARK_NONE, MARK_POINT, MARK_COMMA, MARK_DOUBTFUL_COMMA, MARK_COUNT };

static inline bool is_digit(char c)
{
    return c >= '0' && c <= '9';
}

/* Turns Unicode spaces and minus signs into ASCII, in place, and returns the line without blanks around it, empty
 * cells after it and a quote before a comment. */
struct span line_trim(struct span line);

/* A trimmed line up to its comment, if it has one. */
struct span line_content(struct span line);

/* Splits content at semicolons if it has any; else at commas if that gives the `expected` fields; else at blanks.
 * Returns the number of fields and stores the first MOST_FIELDS, without their quotes. */
int fields_split(struct span content, int expected, struct span fields[MOST_FIELDS]);

/* These return NULL, or what is wrong in words that follow the quoted field. */
const char *field_real(struct span field, double *out, enum mark *mark);

/* The result is a double, so that no index is too large to be reported. `limit` is the largest that could be meant. */
const char *field_whole(struct span field, double limit, double *out);

/* The start of `span`, safe to print. Returns `text`. */
const char *span_quote(struct span span, char text[QUOTE_SIZE]);

/* Whether `span` is this word in lower case, ignoring case in any locale. */
bool span_is(struct span span, const char *word);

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

/* In any locale. */
static inline char to_lower(char c)
{
    return (char)(c >= 'A' && c <= 'Z' ? c - 'A' + 'a' : c);
}

/* Turns Unicode spaces and minus signs into ASCII, in place, and returns the line without blanks around it, empty
 * cells after it and a quote before a comment. */
struct span line_trim(struct span line);

/* A trimmed line up to its comment, if it has one. */
struct span line_content(struct span line);

/* Takes the next cell off `rest`, and gives it without quotes. A space as `separator` stands for any run of blanks. */
struct span cell_next(struct span *rest, char separator);

/* Takes the next word off `rest`. A spreadsheet may have put any separators and quotes between words. */
struct span word_next(struct span *rest);

/* Splits content at semicolons if it has any; else at commas if that gives the `expected` fields; else at blanks.
 * Returns the number of fields and stores the first MOST_FIELDS, without their quotes. */
int fields_split(struct span content, int expected, struct span fields[MOST_FIELDS]);

/* These return NULL, or what is wrong in words that follow the quoted field. */
const char *field_real(struct span field, double *out, enum mark *mark);

/* The result is a double, so that no index is too large to be reported. `limit` is the largest that could be meant. */
const char *field_whole(struct span field, double limit, double *out);

/* Whether the field is a complex number as NumPy, pandas and Octave write it: 1+2j, (1+2j), 2i or (1,2). */
bool field_complex(struct span field, double out[2]);

/* The start of `span`, safe to print. Returns `text`. */
const char *span_quote(struct span span, char text[QUOTE_SIZE]);

/* Whether `span` is, or begins with, this word in lower case, ignoring case. */
bool span_is(struct span span, const char *word);
bool span_begins(struct span span, const char *word);

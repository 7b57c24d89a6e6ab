/* Text for people: a label and its facts on each line, with units. */
#pragma once

#include "result.h"

#include <stdio.h>

/* Returned by value, so that several fit in one call of printf. */
struct figure {
    char text[48];
};

struct figure text_count(double count);     /* 1,234,567 */
struct figure text_bytes(double bytes);     /* 1.5 GiB */
struct figure text_seconds(double seconds); /* 12.3 ms */

/* A count with its noun: 1 row, 1,234 rows. */
struct figure text_counted(double count, const char *one, const char *many);
struct figure text_rows(double count);
struct figure text_entries(double count);

void text_line(FILE *out, const char *label, const char *format, ...) __attribute__((format(printf, 3, 4)));

/* One line for the values under `name` that are not zero, as "read 1 ms, setup 2 ms". */
void text_group(FILE *out, const char *label, const struct result *result, const char *name,
                struct figure (*format)(double));

/* Names and messages may hold any bytes. This copy, for g_free, is one line of valid UTF-8, with \xNN for each control
 * character and each stray byte. Different texts stay different. */
char *text_printable(const char *text);

/* The lines for the values that these calls report, as far as the result holds them. */
void text_matrix(FILE *out, const struct result *result);         /* clspai_matrix_describe */
void text_preconditioner(FILE *out, const struct result *result); /* clspai_preconditioner_describe */
void text_check(FILE *out, const struct result *result);          /* clspai_matrix_check */

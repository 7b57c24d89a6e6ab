/* JSON that is valid whatever the values hold. */
#pragma once

#include "result.h"

#include <stdio.h>

/* One object on one line. A number that is not finite becomes null. */
void json_print(FILE *out, const struct result *result);

/* The same with no newline, as a part of something larger. */
void json_print_object(FILE *out, const struct result *result);

/* A byte that is no part of valid UTF-8 becomes U+FFFD. */
void json_print_string(FILE *out, const char *text);

/* The check, which is a command and a flag of build. */
#pragma once

#include "command.h"

/* The number of rows that --check=ROWS asks for; 0 for all. */
clspai_status check_parse_rows(struct run *run, int64_t *rows);

/* Adds the verdict on `m` to the result. */
clspai_status check_matrix(struct run *run, const clspai_matrix *a, const clspai_matrix *m, int64_t rows);

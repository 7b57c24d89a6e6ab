/* Statuses, and the log that carries their causes to the caller. */
#pragma once

#include "clspai.h"

#define PRINTF_LIKE(string, first) __attribute__((format(printf, string, first)))
#define COUNT(array) ((int)(sizeof(array) / sizeof *(array)))
#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define MAX(a, b) ((a) > (b) ? (a) : (b))

/* A zeroed log is ready for use. It belongs to one thread. */
struct log {
    char message[4096];
    clspai_notice_handler notice;
    void *notice_data;
    const int64_t *global_rows; /* while the matrix at hand is a piece of another: the index of each row in that */
};

/* The number by which a message calls a row. */
static inline long long log_row(const struct log *log, int32_t row)
{
    return (log->global_rows ? log->global_rows[row] : row) + 1;
}

/* The arguments for "%lld %s": a count and its noun. */
#define COUNTED(count, one, many) (long long)(count), (count) == 1 ? (one) : (many)

/* The arguments may include the previous message, to put it in context. */
void log_failure(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);
void log_notice(struct log *log, const char *format, ...) PRINTF_LIKE(2, 3);

/* Records the cause, and is the status. */
#define failure(log, code, ...) (log_failure(log, __VA_ARGS__), (clspai_status)(code))

/* For a function with a variable `status` and a label `done` at its one exit. */
#define TRY(call)                                                                                                      \
    do {                                                                                                               \
        status = (call);                                                                                               \
        if (status != CLSPAI_OK)                                                                                       \
            goto done;                                                                                                 \
    } while (0)
#define FAIL(log, code, ...) TRY(failure(log, code, __VA_ARGS__))

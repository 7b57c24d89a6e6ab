/* What the tests of reading share. */
#pragma once

#include "io/market.h"
#include "support/folder.h"
#include "support/test.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define BANNER(words) "%%MatrixMarket matrix " words "\n"
#define GENERAL BANNER("coordinate real general")
#define CLEAN GENERAL "2 3 3\n1 1 1.5\n1 3 -200\n2 2 0.125\n"

static struct log messages;

static inline clspai_status read_bytes(const void *bytes, size_t size, bool is_vector, struct market *out)
{
    file_put("a.mtx", bytes, size);
    return market_read(&messages, "a.mtx", is_vector, out);
}

static inline clspai_status read_string(const char *text, bool is_vector, struct market *out)
{
    return read_bytes(text, strlen(text), is_vector, out);
}

/* The file holds the matrix of CLEAN. */
static inline void assert_clean(const char *path)
{
    struct csr clean = {2, 3, false, (int32_t[]){0, 2, 3}, (int32_t[]){0, 2, 1}, (double[]){1.5, -200, 0.125}};
    struct market market;

    assert_ok(&messages, market_read(&messages, path, false, &market));
    assert_same_csr(&market.csr, &clean);
    csr_free(&market.csr);
}

static inline void assert_refused(const char *path, const char *words)
{
    struct market market;

    assert_fails(&messages, market_read(&messages, path, false, &market), CLSPAI_ERROR_INPUT, words);
}

/* cmocka, and what every test shares. */
#pragma once

#include <setjmp.h>
#include <stdarg.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

#include "base/status.h"

/* A test that needs no state. */
#define TEST(name) static void name(void **state __attribute__((unused)))

/* The call succeeds; else the test fails with the log's message. */
#define assert_ok(log, call) expect_status(log, call, CLSPAI_OK, "", __FILE__, __LINE__)

/* The same, where the test program has one log, named test_log. */
#define assert_done(call) assert_ok(&test_log, call)

/* The call fails with that status, and the log's message contains `words`. */
#define assert_fails(log, call, status, words) expect_status(log, call, status, words, __FILE__, __LINE__)

#define assert_near(actual, expected, tolerance) expect_near(actual, expected, tolerance, __FILE__, __LINE__)

void expect_status(const struct log *log, clspai_status actual, clspai_status expected, const char *words,
                   const char *file, int line);
void expect_near(double actual, double expected, double tolerance, const char *file, int line);

/* Uniform in [0, 1), and the same on every machine for the same seed. */
double random_unit(uint64_t *seed);
int random_below(uint64_t *seed, int bound);

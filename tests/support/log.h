/* The one log of a test program, which assert_done reads. */
#pragma once

#include "support/test.h"

static struct log test_log;

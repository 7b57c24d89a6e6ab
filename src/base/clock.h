/* Wall time. */
#pragma once

/* Seconds on a monotonic clock. */
double clock_now(void);

/* Sorts `seconds`. */
double clock_median(double *seconds, int count);

/* Dolan and More's performance profile of total time. */
#pragma once

#include "listing.h"

/* For each configuration, the share of all systems that it solves within a factor of the fastest, against that factor;
 * as inline SVG, with configuration k in ink k. */
void profile_print(FILE *out, const struct table *table, const struct scores *scores);

/* The file of --html: one page that needs no other file. */
#pragma once

#include "listing.h"

clspai_status page_write(struct run *run, const struct table *table, const struct scores *scores, const char *path);

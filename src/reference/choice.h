/* Choosing the few best of many: the larger weight goes first, and ties go to the lower index. */
#pragma once

#include "base/status.h"

#include <stdbool.h>

struct choice {
    double weight;
    int32_t index;
};

static inline bool choice_precedes(struct choice a, struct choice b)
{
    return a.weight > b.weight || (a.weight == b.weight && a.index < b.index);
}

/* The best `wanted` of the choices offered. Release `item` with free(). */
struct shortlist {
    int32_t wanted, count;
    struct choice *item;
    struct choice bar; /* what a newcomer must precede */
};

/* No more than `most` choices will be offered. */
clspai_status shortlist_create(struct log *log, int64_t wanted, int32_t most, struct shortlist *out);
void shortlist_offer(struct shortlist *list, double weight, int32_t index);

/* Leaves the best in order, and no more than are wanted. */
void shortlist_close(struct shortlist *list);

#include "reference/choice.h"

#include "base/memory.h"

#include <math.h>

clspai_status shortlist_create(struct log *log, int64_t wanted, int32_t most, struct shortlist *out)
{
    *out = (struct shortlist){.wanted = (int32_t)MIN(wanted, most), .bar = {-INFINITY, INT32_MAX}};
    return allocate(log, &out->item, 2 * (size_t)out->wanted);
}

static int compare_choices(const void *first, const void *second)
{
    const struct choice *a = first, *b = second;

    return (int)choice_precedes(*b, *a) - (int)choice_precedes(*a, *b);
}

void shortlist_close(struct shortlist *list)
{
    qsort(list->item, (size_t)list->count, sizeof *list->item, compare_choices);
    list->count = MIN(list->count, list->wanted);
}

void shortlist_offer(struct shortlist *list, double weight, int32_t index)
{
    struct choice choice = {weight, index};

    if (list->wanted == 0 || !choice_precedes(choice, list->bar))
        return;
    list->item[list->count++] = choice;
    if (list->count - list->wanted == list->wanted) {
        shortlist_close(list);
        list->bar = list->item[list->wanted - 1];
    }
}

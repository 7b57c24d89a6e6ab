#include "reference/long_rows.h"

#include "base/memory.h"
#include "sparse/properties.h"

enum { LONG_ROW = 256 };

static double node_norm(const struct long_rows *rows, int64_t node)
{
    int64_t leaves = csr_entries(rows->a);

    return node < leaves ? rows->tree[node] : cabs(csr_value(rows->a, (size_t)(node - leaves)));
}

clspai_status long_rows_create(struct log *log, const struct csr *a, struct long_rows *out)
{
    clspai_status status = CLSPAI_OK;

    *out = (struct long_rows){.a = a};
    if (csr_longest_row(a) >= LONG_ROW) {
        TRY(allocate(log, &out->tree, csr_entries(a)));
        for (int64_t node = csr_entries(a) - 1; node > 0; node--)
            out->tree[node] = hypot(node_norm(out, 2 * node), node_norm(out, 2 * node + 1));
    }
done:
    return status;
}

void long_rows_free(struct long_rows *rows)
{
    free(rows->tree);
    *rows = (struct long_rows){0};
}

int32_t long_rows_find(const struct long_rows *rows, const int32_t *list, int32_t count)
{
    int32_t found = -1;
    int64_t longest = 0, total = 0;

    for (int32_t k = 0; rows->tree && k < count; k++) {
        int32_t length = csr_row_length(rows->a, list[k]);

        total += length;
        if (length > longest) {
            longest = length;
            found = k;
        }
    }
    return longest >= LONG_ROW && longest > LOOKUP_COST * (total - longest) ? found : -1;
}

/* The norm of the entries from `first` up to `last`. */
static double range_norm(const struct long_rows *rows, int64_t first, int64_t last)
{
    int64_t leaves = csr_entries(rows->a);
    double norm = 0;

    for (first += leaves, last += leaves; first < last; first /= 2, last /= 2) {
        if (first % 2)
            norm = hypot(norm, node_norm(rows, first++));
        if (last % 2)
            norm = hypot(norm, node_norm(rows, --last));
    }
    return norm;
}

double long_rows_split(const struct long_rows *rows, int32_t row, const struct sum *set, int32_t *entry, int32_t *count)
{
    int32_t next = rows->a->start[row];
    double rest = 0;

    *count = 0;
    for (int32_t k = 0; k < set->count; k++) {
        int32_t found = csr_find(rows->a, row, set->column[k]);

        if (found >= 0)
            entry[(*count)++] = found;
    }
    sort_indices(entry, *count);
    for (int32_t k = 0; k < *count; k++) {
        rest = hypot(rest, range_norm(rows, next, entry[k]));
        next = entry[k] + 1;
    }
    return hypot(rest, range_norm(rows, next, rows->a->start[row + 1]));
}

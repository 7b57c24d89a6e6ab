/* Sorts rows into size classes.
 *
 * Computes  for each row, the first class that holds its entries and the longest row of A that it reads
 * Mapping   a work-item a row; a work-group counts in local memory, then updates each class once
 * Limits    the order within a class varies from run to run, which changes no row's result
 */
#include "common/common.cl"
#include "inverse/constants.cl"

/* Without `list`, the rows are first, first + 1, ... For class k, bounds[k] is (most entries, longest row of A). */
#define ROWS                                                                                                           \
    int first, int count, global const int *restrict list, PATTERN(m), global const int *restrict a_start,             \
        int a_longest, global const int2 *restrict bounds
#define PASS_ROWS first, count, list, PASS_PATTERN(m), a_start, a_longest, bounds

INLINE int row_of(ROWS)
{
    return list ? list[get_global_id(0)] : first + get_global_id(0);
}

INLINE int class_of(ROWS, int i)
{
    int begin = m_start[i], end = m_start[i + 1], k = 0, longest = 0;

    while (end - begin > bounds[k].x)
        k++;
    if (a_longest > bounds[k].y)
        for (int p = begin; p < end; p++)
            longest = max(longest, a_start[m_column[p] + 1] - a_start[m_column[p]]);
    while (longest > bounds[k].y || end - begin > bounds[k].x)
        k++;
    return k;
}

/* Leaves in census[k] the rows of class k, and in census[MOST_CLASSES + k] the entries of the longest. */
KERNEL count_classes(ROWS, global int *census)
{
    local int shared[2 * MOST_CLASSES];

    for (int k = get_local_id(0); k < 2 * MOST_CLASSES; k += GROUP)
        shared[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_global_id(0) < count) {
        int i = row_of(PASS_ROWS), k = class_of(PASS_ROWS, i);

        atomic_inc(&shared[k]);
        atomic_max(&shared[MOST_CLASSES + k], m_start[i + 1] - m_start[i]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_id(0); k < MOST_CLASSES; k += GROUP)
        if (shared[k]) {
            atomic_add(&census[k], shared[k]);
            atomic_max(&census[MOST_CLASSES + k], shared[MOST_CLASSES + k]);
        }
}

/* next[k] is where the next row of class k goes. */
KERNEL place_rows(ROWS, global int *next, global int *restrict placed)
{
    local int shared[MOST_CLASSES];
    bool active = get_global_id(0) < count;
    int i = active ? row_of(PASS_ROWS) : 0, own = active ? class_of(PASS_ROWS, i) : 0;

    for (int k = get_local_id(0); k < MOST_CLASSES; k += GROUP)
        shared[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int place = active ? atomic_inc(&shared[own]) : 0;

    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_id(0); k < MOST_CLASSES; k += GROUP)
        if (shared[k])
            shared[k] = atomic_add(&next[k], shared[k]);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (active)
        placed[shared[own] + place] = i;
}

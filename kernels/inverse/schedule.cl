/* Sorts rows into size classes, and finds their supernodes.
 *
 * Computes  for each row, the first class that holds its entries and the longest row of A that it reads. A *supernode*
 *           is a run of rows that one factorisation serves, as the unknowns of a mesh node often are: each has the
 *           pattern of the row before, and for fsai its own diagonal too. Its last row stands for it.
 * Mapping   a work-item a row; a work-group counts in local memory, then updates each class once
 * Limits    no supernode spans two work-groups. The order within a class varies from run to run, which changes no row's
 *           result.
 */
#include "common/common.cl"
#include "inverse/constants.cl"

/* Without `list`, the rows are first, first + 1, ... Unless it is null, supernode[i] is the size of the one that ends
 * at row i, or 0. `given` is the census again, for the fields that no kernel changes. */
#define ROWS                                                                                                           \
    int first, int count, global const int *restrict list, PATTERN(m), global const int *restrict a_start,             \
        int a_longest, global const struct census *restrict given, global struct census *census,                       \
        global uchar *supernode
#define PASS_ROWS first, count, list, PASS_PATTERN(m), a_start, a_longest, given, census, supernode

INLINE int row_of(ROWS)
{
    return list ? list[get_global_id(0)] : first + get_global_id(0);
}

INLINE int class_of(ROWS, int i)
{
    int begin = m_start[i], end = m_start[i + 1], k = 0, longest = 0;

    while (end - begin > given[k].most_entries)
        k++;
    if (a_longest > given[k].reach)
        for (int p = begin; p < end; p++)
            longest = max(longest, a_start[m_column[p] + 1] - a_start[m_column[p]]);
    /* Rows of A about as long as the row of M cost no more to read than its array does to fill. */
    longest = longest / 2 < end - begin ? min(longest, (int)SHORT_ROW) : longest;
    while (longest > given[k].reach || end - begin > given[k].most_entries)
        k++;
    return k;
}

/* The entries of A(J,:) outside its dense rows. */
INLINE int listed_entries(ROWS, int i)
{
    int sum = 0;

    for (int p = m_start[i]; p < m_start[i + 1]; p++) {
        int length = a_start[m_column[p] + 1] - a_start[m_column[p]];

        sum += length > DENSE_ROW ? 0 : length;
    }
    return sum;
}

/* Whether row i has the pattern of row i - 1, and `more` entries after it. Both must hold their diagonals, since the
 * guard judges a supernode as a whole and would not see a row of zeros. */
INLINE bool continues(PATTERN(m), int i, int more)
{
    int before = m_start[i - 1], begin = m_start[i], length = begin - before, differences = 0;

    if (length == 0 || m_start[i + 1] - begin != length + more || m_column[before] != m_column[begin])
        return false;
    for (int k = 1; k < length; k++)
        differences |= m_column[before + k] ^ m_column[begin + k];
    return !differences &&
           (more || (find_entry(PASS_PATTERN(m), i, i) >= 0 && find_entry(PASS_PATTERN(m), i, i - 1) >= 0));
}

/* Of the supernode that ends at this work-item's row, or 0. A longer run is cut into those of `most` rows. */
INLINE int size_of_supernode(local const uchar continued[GROUP], int most)
{
    int item = get_local_id(0), top = item;

    while (continued[top])
        top--;
    int size = (item - top) % most + 1;

    return size == most || item + 1 == GROUP || !continued[item + 1] ? size : 0;
}

enum { COUNTED_ROWS, COUNTED_SUPERNODES, COUNTED_IN_SUPERNODES, COUNTED_LONGEST, COUNTS };

/* `lower` is for fsai. In the other methods, each row of a supernode takes a row of the array for its right-hand side.
 */
KERNEL count_classes(ROWS, int lower)
{
    local int shared[MOST_CLASSES][COUNTS];
    local uchar continued[GROUP];
    bool active = get_global_id(0) < count;
    int i = active ? row_of(PASS_ROWS) : 0, own = active ? class_of(PASS_ROWS, i) : 0;

    for (int k = get_local_id(0); k < MOST_CLASSES; k += GROUP)
        UNROLLED (kind, 0, COUNTS)
            shared[k][kind] = 0;
    if (supernode)
        continued[get_local_id(0)] =
            active && get_local_id(0) > 0 && given[own].shares && continues(PASS_PATTERN(m), i, lower);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (active) {
        int length = m_start[i + 1] - m_start[i];

        atomic_inc(&shared[own][COUNTED_ROWS]);
        atomic_max(&shared[own][COUNTED_LONGEST], length);
        if (supernode) {
            int room = lower ? INT_MAX : min(given[own].most_entries - length, (int)LARGEST_SUPERNODE) + 1;
            int size = supernode[i] = size_of_supernode(continued, min(room, (int)LARGEST_SUPERNODE));

            if (size > 0) {
                atomic_inc(&shared[own][COUNTED_SUPERNODES]);
                atomic_add(&shared[own][COUNTED_IN_SUPERNODES], size);
            }
        }
        if (given[own].lists)
            atomic_max(&census[own].most_listed, listed_entries(PASS_ROWS, i));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_id(0); k < MOST_CLASSES; k += GROUP)
        if (shared[k][COUNTED_ROWS]) {
            atomic_add(&census[k].rows, shared[k][COUNTED_ROWS]);
            atomic_max(&census[k].longest, shared[k][COUNTED_LONGEST]);
            if (supernode) {
                atomic_add(&census[k].supernodes, shared[k][COUNTED_SUPERNODES]);
                atomic_add(&census[k].rows_in_supernodes, shared[k][COUNTED_IN_SUPERNODES]);
            }
        }
}

/* Lists the supernodes, or else the rows, class by class. */
KERNEL place_rows(ROWS, global int *restrict placed)
{
    local int shared[MOST_CLASSES];
    int i = get_global_id(0) < count ? row_of(PASS_ROWS) : -1;
    bool active = i >= 0 && (!supernode || supernode[i]);
    int own = active ? class_of(PASS_ROWS, i) : 0;

    for (int k = get_local_id(0); k < MOST_CLASSES; k += GROUP)
        shared[k] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    int place = active ? atomic_inc(&shared[own]) : 0;

    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = get_local_id(0); k < MOST_CLASSES; k += GROUP)
        if (shared[k]) {
            int next = atomic_add(&census[k].placed, shared[k]);

            for (int before = 0; before < k; before++)
                next += supernode ? given[before].supernodes : given[before].rows;
            shared[k] = next;
        }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (active)
        placed[shared[own] + place] = i;
}

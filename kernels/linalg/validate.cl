/* Whether a caller's buffers hold CSR as every other kernel takes for granted.
 *
 * Computes  first[fault] = rows - i for the first row i with that fault, or else the 0 that it was
 * Mapping   2^shift work-items a row
 * Limits    reads nothing outside the sizes that it is given, whatever the indices are
 */
#include "common/scalar.cl"

/* In the order of the messages in src/linalg/validate.c. */
enum { BAD_START, BAD_COLUMN, BAD_ORDER, BAD_VALUE, FAULTS };

KERNEL validate(int rows, int entries, int shift, MATRIX(a), global int *first)
{
    long i = lanes_row(shift);
    int fault = FAULTS;

    if (i >= rows)
        return;
    int begin = a_start[i], end = a_start[i + 1];

    if (begin < 0 || end < begin || end > entries || (i == 0 && begin != 0) || (i == rows - 1 && end != entries))
        fault = BAD_START;
    else
        LANES_EACH (p, a_start, i, shift) {
            if (a_column[p] < 0 || a_column[p] >= rows)
                fault = min(fault, (int)BAD_COLUMN);
            else if (p > begin && a_column[p] <= a_column[p - 1])
                fault = min(fault, (int)BAD_ORDER);
            else if (!is_finite(a_value[p]))
                fault = min(fault, (int)BAD_VALUE);
        }
    if (fault != FAULTS)
        atomic_max(&first[fault], (int)(rows - i));
}

/* Sets *differ if the patterns do; a work-item an index. */
KERNEL compare(int rows, int entries, PATTERN(a), PATTERN(b), global int *differ)
{
    long k = get_global_id(0);

    if ((k <= rows && a_start[k] != b_start[k]) || (k < entries && a_column[k] != b_column[k]))
        atomic_max(differ, 1);
}

/* SpGEMM on a CPU, by Gustavson's algorithm.
 *
 * Computes  C = A B: the lengths of its rows, then their columns, then their values
 * Mapping   a work-item a share of the rows, with an int for each column of C in its slice of the work space
 * Limits    none on a row's length
 * Twin      src/reference/product.c
 */
#include "linalg/factors.cl"
#include "linalg/sums.cl"

/* Shell's sort, with Knuth's gaps. */
INLINE void sort_columns(global int *column, int count)
{
    int gap = 1;

    while (gap < count / 9)
        gap = 3 * gap + 1;
    for (; gap > 0; gap /= 3)
        for (int k = gap; k < count; k++) {
            int j = column[k], place = k;

            for (; place >= gap && column[place - gap] > j; place -= gap)
                column[place] = column[place - gap];
            column[place] = j;
        }
}

/* Up to so many runs are ranked, which takes no branch that depends on the columns. */
#define MOST_RANKED 128

TEAM_KERNEL find_columns(int rows, global const int *restrict list, int cols, FACTORS, global int *slices)
{
    global int *last_row = slices + get_group_id(0) * cols;
    int found[MOST_RANKED + 1];

    for (int j = 0; j < cols; j++)
        last_row[j] = -1;
    EACH (i, rows) {
        global int *column = c_column ? c_column + c_start[i] : 0;
        bool is_long = column && c_start[i + 1] - c_start[i] > MOST_RANKED * width;
        int count = 0;

        EACH_IN_ROW (p, a_start, i, 0, 1)
            EACH_RUN (q, a_column[p], 0, 1) {
                int j = b_column[q];
                bool is_new = last_row[j] != i;

                if (is_long & is_new)
                    column[count] = j;
                found[min(count, MOST_RANKED)] = j;
                last_row[j] = i;
                count += is_new;
            }
        if (!column) {
            c_start[i] = count * width;
            continue;
        }
        if (is_long)
            sort_columns(column, count);
        for (int k = 0; k < count && !is_long; k++) {
            int rank = 0;

            for (int other = 0; other < count; other++)
                rank += found[other] < found[k];
            column[rank] = found[k];
        }
        for (int k = width > 1 ? count - 1 : -1; k >= 0; k--)
            for (int next = width - 1; next >= 0; next--)
                column[k * width + next] = column[k] + next;
    }
}

TEAM_KERNEL multiply_rows(int rows, global const int *restrict list, int cols, FACTORS, global int *slices)
{
    global int *place = slices + get_group_id(0) * cols;

    EACH (i, rows) {
        EACH_IN_ROW (p, c_start, i, 0, 1) {
            place[c_column[p]] = p;
            c_value[p] = ZERO;
        }
        EACH_IN_ROW (p, a_start, i, 0, 1) {
            scalar a = A_VALUE(p);

            EACH_IN_ROW (q, b_start, a_column[p], 0, 1) {
                global scalar *sum = c_value + place[b_column[q]];

                *sum = multiply_add(a, B_VALUE(q), *sum);
            }
        }
    }
}

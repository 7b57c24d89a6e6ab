/* What the SpGEMM kernels share. A kernel that finds C's columns runs twice: without c_column it leaves the rows'
 * lengths in c_start. A list of rows begins with its length; no list stands for all rows. */
#include "common/mixed.cl"

#define FACTORS                                                                                                        \
    MATRIX(a), MATRIX(b), int a_is_single, int b_is_single, int conjugates_a, int width, global int *c_start,          \
        global int *c_column, global scalar *c_value

INLINE scalar conjugate_if(bool conjugates, scalar z)
{
    return conjugates ? conjugate(z) : z;
}

#define A_VALUE(p) conjugate_if(conjugates_a, load_mixed(a_value, a_is_single, p))
#define B_VALUE(q) load_mixed(b_value, b_is_single, q)

/* Visits the first entry of one of `lanes` shares of the runs in row k of B. */
#define EACH_RUN(q, k, lane, lanes) EACH_IN_ROW (q, b_start, k, (lane)*width, (lanes)*width)

INLINE int listed_row(global const int *restrict list, long k)
{
    return list ? list[k + 1] : k;
}

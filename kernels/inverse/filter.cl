/* Drops the small entries of M. Runs twice: see emit.cl.
 *
 * Computes  the entries with |m_ij| / weight[j] >= threshold, and the diagonal; for fsai, rescaled to g A g^H = 1
 * Mapping   a work-item a row
 */
#include "common/emit.cl"
#include "common/scalar.cl"

/* g A g^H */
INLINE real energy(MATRIX(a), global const int *column, global const scalar *value, int length)
{
    real sum = 0;

    for (int r = 0; r < length; r++)
        for (int c = 0; c <= r; c++)
            sum += (c < r ? 2 : 1) * real_part(multiply(multiply(value[r], entry_of(PASS(a), column[r], column[c])),
                                                        conjugate(value[c])));
    return fabs(sum);
}

KERNEL filter_rows(int rows, MATRIX(a), global const real *restrict weight, MATRIX(m), real threshold, int rescales,
                   global int *start, global int *column, global scalar *value)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int place = first_place(start, column, i);

    for (int p = m_start[i]; p < m_start[i + 1]; p++) {
        int j = m_column[p];

        if (j != i && (weight[j] == 0 || magnitude(m_value[p]) < threshold * weight[j]))
            continue;
        if (column)
            value[place] = m_value[p];
        emit(column, &place, j);
    }
    int length = place - first_place(start, column, i);

    if (!column) {
        start[i] = length;
    } else if (rescales && length < m_start[i + 1] - m_start[i]) {
        real norm = sqrt(energy(PASS(a), column + start[i], value + start[i], length));

        for (int k = 0; k < length && norm > 0; k++)
            value[start[i] + k] /= norm;
    }
}

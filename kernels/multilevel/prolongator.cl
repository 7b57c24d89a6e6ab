/* The prolongator of smoothed aggregation (Vanek, Mandel and Brezina).
 *
 * Computes  T, whose columns are the modes made orthonormal on each aggregate; the coarse modes; and the damped Jacobi
 *           step J = I - w D^-1 A on the strong couplings, for P = J T
 * Mapping   2^shift work-items a row; in Gram-Schmidt, as many for each mode of each aggregate
 * Twin      tests/multilevel/test_coarsening_kernels.c
 *
 * The modes lie row by row.
 */
#include "multilevel/roles.cl"
#include "multilevel/row_team.cl"

/* A mode of which less than this is left, squared, depends on those before it. */
#define DEPENDENT BY_PRECISION(1e-20, 1e-9)

/* The translations, and with coordinates the rotations too. */
KERNEL make_rigid_modes(int rows, int block, int count, int dimensions, global const real *restrict coordinates,
                        global scalar *restrict modes)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    size_t node = i / block;
    int own = REMAINDER(i, block, node);

    for (int k = 0; k < block; k++)
        modes[i * count + k] = from_real(k == own);
    for (int from = 0; from < count - block; from++) {
        int to = (from + 1) % block;
        global const real *at = coordinates + node * dimensions;

        modes[i * count + block + from] = from_real(own == from ? -at[to] : own == to ? at[from] : 0);
    }
}

/* Each entry of the pattern g becomes `height` by `width` entries. */
KERNEL expand_blocks(int rows, int shift, int height, int width, PATTERN(g), global int *restrict start,
                     global int *restrict column)
{
    long i = lanes_row(shift);

    if (i >= rows)
        return;
    int node = (int)i / height, first = g_start[node], length = (g_start[node + 1] - first) * width;
    int place = first * height * width + REMAINDER((int)i, height, node) * length;

    if (lanes_lane(shift) == 0) {
        start[i + 1] = place + length;
        if (i == 0)
            start[0] = 0;
    }
    for (int k = lanes_lane(shift); k < length; k += 1 << shift)
        column[place + k] = g_column[first + k / width] * width + REMAINDER(k, width, k / width);
}

KERNEL copy_modes(int rows, int count, global const scalar *restrict modes, global const char *restrict role,
                  global const int *restrict t_start, global scalar *restrict t_value)
{
    size_t i = get_global_id(0) / count, k = REMAINDER(get_global_id(0), count, i);

    if (i < rows && t_start[i + 1] > t_start[i])
        t_value[t_start[i] + k] = role[i] == LEFT_OUT ? ZERO : modes[i * count + k];
}

/* Visits the place in T of the first entry of each row, in this work-item's share of an aggregate's nodes. */
#define EACH_MEMBER_ROW(row, aggregate)                                                                                \
    LANES_EACH (member, members_start, aggregate, shift)                                                               \
        for (int row = t_start[members_column[member] * block], past = row + block * count; row < past; row += count)

INLINE scalar sum_of_row(scalar term, int shift, local real *shared)
{
#if COMPLEX
    return (scalar)(total_of_row(term.x, 0, shift, shared).sum, total_of_row(term.y, 0, shift, shared).sum);
#else
    return total_of_row(term, 0, shift, shared).sum;
#endif
}

/* Step `done` of modified Gram-Schmidt, for 0 to `count`: it takes column `done` out of the later ones, and scales the
 * column before to norm 1. The triangle R is the aggregate's rows of the coarse modes. */
KERNEL orthonormalise(int aggregates, int shift, int block, int count, int done, PATTERN(members),
                      global const int *restrict t_start, global scalar *t_value, global scalar *coarse_modes)
{
    local real shared[2 * GROUP];
    long aggregate = lanes_row(shift) / count;
    int own = REMAINDER(lanes_row(shift), count, aggregate);
    global scalar *r = coarse_modes + aggregate * count * count;
    scalar dot = ZERO;
    real left = 0, taken = 0;

    if (aggregate < aggregates && own >= done)
        EACH_MEMBER_ROW (row, aggregate) {
            left += square(t_value[row + done]);
            dot = multiply_add(conjugate(t_value[row + done]), t_value[row + own], dot);
        }
    left = total_of_row(left, 0, shift, shared).sum;
    dot = sum_of_row(dot, shift, shared);
    if (aggregate >= aggregates)
        return;
    for (int k = 0; k < done && own >= done; k++)
        taken += square(r[k * count + done]);
    bool is_independent = left > DEPENDENT * taken + REAL_MIN;

    if (done < count && lanes_lane(shift) == 0)
        r[done * count + own] = is_independent ? dot / sqrt(left) : ZERO;
    if (own == done - 1) {
        real norm = real_part(r[own * count + own]), scale = norm > 0 ? 1 / norm : 0;

        EACH_MEMBER_ROW (row, aggregate)
            t_value[row + own] *= scale;
    }
    if (is_independent && own > done)
        EACH_MEMBER_ROW (row, aggregate)
            t_value[row + own] -= multiply(dot / left, t_value[row + done]);
}

/* D^-1 A on the pattern j, in the ordinary rows. With `lumps`, the couplings outside that pattern go to the diagonal.
 */
KERNEL scale_strong(int rows, int shift, int lumps, MATRIX(a), ROLES, PATTERN(j), global scalar *restrict j_value)
{
    long i = lanes_row(shift);

    if (i >= rows)
        return;
    LANES_EACH (p, j_start, i, shift) {
        int column = j_column[p];
        long aligned = (long)a_start[i] + (p - j_start[i]);
        bool is_aligned = aligned < a_start[i + 1] && a_column[aligned] == column;
        scalar value = is_aligned ? a_value[aligned] : entry_of(PASS(a), i, column);

        if (lumps && column == i && role[i] == ORDINARY)
            EACH_IN_ROW (q, a_start, i, 0, 1)
                if (role[a_column[q]] != LEFT_OUT && find_entry(PASS_PATTERN(j), i, a_column[q]) < 0)
                    value += a_value[q];
        j_value[p] = role[i] == ORDINARY ? multiply(value, inverse[i]) : ZERO;
    }
}

KERNEL damp(int rows, int shift, real weight, PATTERN(j), global scalar *j_value)
{
    long i = lanes_row(shift);

    if (i < rows)
        LANES_EACH (p, j_start, i, shift)
            j_value[p] = from_real(j_column[p] == i) - weight * j_value[p];
}

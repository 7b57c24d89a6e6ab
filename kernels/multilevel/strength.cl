/* The strong couplings of a split.
 *
 * Computes  S, in single precision and in no order, at the front of the places that A's rows have; the excess of each
 *           diagonal over all its couplings; and how many rows depend on each point
 * Mapping   2^shift work-items a row
 * Twin      tests/multilevel/test_coarsening_kernels.c
 *
 * A coupling is s_ij = -a_ij / a_ii. As a rule its real part counts, so that couplings of the diagonal's sign are weak.
 * Where those prevail, or the phases are arbitrary, its size counts, and P carries the phases.
 */
#include "common/mixed.cl"
#include "multilevel/roles.cl"
#include "multilevel/row_team.cl"

/* With `component`, only unknowns of one kind are coupled. */
INLINE scalar coupling(MATRIX(a), ROLES, global const char *restrict component, int by_size, int i, int p)
{
    int j = a_column[p];
    scalar s = -multiply(a_value[p], inverse[i]);
    bool counts = (j != i) & (role[j] != LEFT_OUT) & (!component || component[j] == component[i]);

    return !counts ? ZERO : by_size ? s : from_real(real_part(s));
}

INLINE real strength_of(scalar s, int by_size)
{
    return by_size ? size_of(s) : real_part(s);
}

#define COUPLING(p) coupling(PASS(a), inverse, role, component, by_size, i, p)

KERNEL find_strong(int rows, int shift, real threshold, int by_size, MATRIX(a), ROLES,
                   global const char *restrict component, global int *restrict s_end, global int *restrict s_column,
                   global scalar *restrict s_value, global float *restrict excess, global int *influence)
{
    local real shared[2 * GROUP];
    int i = min(lanes_row(shift), rows - 1L), lanes = 1 << shift, count = 0;
    bool exists = lanes_row(shift) < rows;
    uint first = (uint)a_start[i] + lanes_lane(shift), last = exists && role[i] == ORDINARY ? a_start[i + 1] : 0;
    real largest = 0, sum = 0;

    for (uint p = first; p < last; p += lanes) {
        real strength = strength_of(COUPLING(p), by_size);

        largest = fmax(largest, strength);
        sum += strength;
    }
    struct row_total all = total_of_row(sum, largest, shift, shared);
    real least = fmax(threshold * all.largest, (real)FAINTEST);

    for (uint p = first; p < last; p += lanes)
        count += strength_of(COUPLING(p), by_size) >= least;
    struct row_total strong = total_of_row(count, 0, shift, shared);

    for (uint p = first, place = a_start[i] + (int)strong.before; p < last; p += lanes) {
        scalar s = COUPLING(p);

        if (strength_of(s, by_size) >= least) {
            s_column[place] = a_column[p];
            store_mixed(s_value, true, place++, s);
            atomic_inc(influence + a_column[p]);
        }
    }
    if (exists && lanes_lane(shift) == 0) {
        s_end[i] = a_start[i] + (int)strong.sum;
        excess[i] = fmax(1 - all.sum, 0);
    }
}

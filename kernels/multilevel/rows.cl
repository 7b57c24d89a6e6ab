/* The part that each row plays in coarsening, and a sample of the rows that says how to coarsen.
 *
 * Computes  1 / a_ii and a role for each row; a sampled row's votes, its excess and the exponent of its diagonal
 * Mapping   2^shift work-items a row; a work-item a sample. A hub's row is never walked.
 * Twin      tests/multilevel/test_coarsening_kernels.c
 */
#include "multilevel/roles.cl"
#include "multilevel/row_team.cl"

/* The smoother alone deals with a row whose other entries sum to less than this times its diagonal. */
#define DOMINANCE BY_PRECISION(0.1, 0.1)
#define MILD BY_PRECISION(1.6, 1.6)
#define SMOOTH BY_PRECISION(2.5e-3, 2.5e-3)
#define CANCELLED BY_PRECISION(0.02, 0.02)

INLINE scalar invert_diagonal(MATRIX(a), int i)
{
    scalar diagonal = entry_of(PASS(a), i, i);

    return largest_part(diagonal) >= REAL_MIN ? reciprocal(diagonal) : ZERO;
}

KERNEL assign_roles(int rows, int shift, int longest, MATRIX(a), global scalar *restrict inverse,
                    global char *restrict role)
{
    local real shared[2 * GROUP];
    int i = min(lanes_row(shift), rows - 1L);
    scalar own = invert_diagonal(PASS(a), i);
    bool is_hub = a_start[i + 1] - a_start[i] > longest;
    real sum = 0;

    if (!is_hub)
        LANES_EACH (p, a_start, i, shift)
            sum += size_of(multiply(a_value[p], own));
    sum = total_of_row(sum, 0, shift, shared).sum;
    if (lanes_row(shift) >= rows || lanes_lane(shift) > 0)
        return;
    inverse[i] = own;
    role[i] = is_hub && largest_part(own) > 0 ? HUB : sum > 1 + DOMINANCE && sum * FAINTEST < 1 ? ORDINARY : LEFT_OUT;
}

/* Whether row `other` has the pattern of row i, moved along the diagonal. */
INLINE bool is_translate(int rows, PATTERN(a), int i, long other)
{
    int length = a_start[i + 1] - a_start[i];
    bool is_same = other >= 0 && other < rows && a_start[other + 1] - a_start[other] == length;

    for (int k = 0; is_same && k < length; k++)
        is_same = a_column[a_start[other] + k] - other == a_column[a_start[i] + k] - i;
    return is_same;
}

/* Whether row i looks as it would with `block` unknowns at each node. Either the node's rows all hold the same whole
 * blocks, or the row's couplings to each of the other unknowns cancel, as they do in elasticity. They also cancel
 * between the lines of a stretched grid, but there the pattern repeats within a would-be node. */
INLINE bool suits_block(int rows, MATRIX(a), int i, int block)
{
    int top = i - i % block, length = a_start[i + 1] - a_start[i];
    bool is_whole = rows % block == 0 && length % block == 0 && length > block;
    real left = 0, all = 0;

    for (int row = top; is_whole && row < top + block; row++) {
        is_whole = a_start[row + 1] - a_start[row] == length;
        for (int k = 0; is_whole && k < length; k++)
            is_whole = a_column[a_start[row] + k] == a_column[a_start[i] + k - k % block] / block * block + k % block;
    }
    for (int other = 1; other < block; other++) {
        scalar sum = ZERO;

        EACH_IN_ROW (p, a_start, i, 0, 1)
            if (a_column[p] % block == (i % block + other) % block) {
                sum += a_value[p];
                all += largest_part(a_value[p]);
            }
        left += largest_part(sum);
    }
    bool cancels = left < CANCELLED * all;

    for (long step = 1; cancels && !is_whole && step < block; step++)
        cancels =
            !is_translate(rows, PASS_PATTERN(a), i, i + step) && !is_translate(rows, PASS_PATTERN(a), i, i - step);
    return is_whole || cancels;
}

/* Whether the couplings round the triangles on i and j multiply to a negative number, as in a mass matrix. No choice of
 * signs or phases for the unknowns then turns them all against the diagonal. */
INLINE bool is_frustrated(MATRIX(a), int i, int j, scalar inverse)
{
    scalar back = ZERO;

    EACH_IN_ROW (p, a_start, i, 0, 1) {
        int k = a_column[p];

        if (k != i && k != j)
            back = multiply_add(multiply(a_value[p], inverse), multiply(entry_of(PASS(a), k, j), inverse), back);
    }
    return real_part(multiply(back, multiply(entry_of(PASS(a), j, i), inverse))) > 0;
}

/* A row's excess is what its couplings leave of its diagonal: near 0 where A nearly annihilates a smooth vector. One
 * work-item tries each block for a sample; that for a block of 1 takes the rest. */
KERNEL sample_rows(int samples, int rows, int longest, MATRIX(a), global int *votes, global float *restrict measures)
{
    int block = get_global_id(0) / samples + 1, sample = REMAINDER(get_global_id(0), samples, block - 1);

    if (block > 1 && sample % BLOCK_STRIDE != 0)
        return;
    long first = (long)sample * rows / samples, past = (sample + 1L) * rows / samples;
    int i = first + scramble(sample) % (past - first);
    scalar inverse = invert_diagonal(PASS(a), i), sum = ZERO, largest = ZERO;
    real sizes = 0;
    int nearest = i;

    if (block == 1)
        measures[2 * sample] = measures[2 * sample + 1] = 0;
    if (block > MOST_FOUND_BLOCK || a_start[i + 1] - a_start[i] > longest)
        return;
    EACH_IN_ROW (p, a_start, i, 0, 1) {
        scalar coupling = a_column[p] == i ? ZERO : -multiply(a_value[p], inverse);

        sum += coupling;
        sizes += size_of(coupling);
        nearest = square(coupling) > square(largest) ? a_column[p] : nearest;
        largest = square(coupling) > square(largest) ? coupling : largest;
    }
    if (!(sizes > DOMINANCE))
        return;
    if (block == 1) {
        real excess = fmin(size_of(ONE - sum), 1), by_sizes = fabs(1 - sizes);

        if (by_sizes < excess && (excess <= SMOOTH || !is_frustrated(PASS(a), i, nearest, inverse)))
            excess = by_sizes;
        measures[2 * sample] = excess;
        measures[2 * sample + 1] = ilogb(largest_part(inverse));
        atomic_or(votes + sample, SAMPLE_IS_COUPLED | (excess <= SMOOTH) * SAMPLE_IS_SMOOTH |
                                      (sizes <= MILD) * SAMPLE_IS_MILD |
                                      (size_of(largest) > DWARFED) * SAMPLE_IS_DWARFED |
                                      (3 * real_part(largest) > 2 * size_of(largest)) * SAMPLE_OPPOSES);
    } else if ((block <= MOST_FOUND_KINDS || rows % block == 0) && suits_block(rows, PASS(a), i, block)) {
        atomic_or(votes + sample, 1 << block);
    }
}

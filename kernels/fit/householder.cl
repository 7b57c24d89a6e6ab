/* Householder QR with column pivoting, in a slice. Columns 0 to n - 1 are the unknowns, column n is the right-hand
 * side, and the team shares out the columns. */
#include "fit/slice.cl"

/* The vectors beside the array, one element a column. They move with their columns. */
enum { NORM = -1, SCALE = -2, VECTORS = 2 };
enum { POSITION, CURSOR, END, HEAD, MOVING_INTEGERS };

/* A column whose remaining norm is below this depends on those before it. Columns start with a norm near 1, and
 * of a dependent one rounding leaves up to some hundred EPSILON. */
#define DEPENDENT BY_PRECISION(1e-12, 5e-5)

INLINE void measure_columns(struct slice slice, int n, int equations)
{
    EACH_OWN (c, 0, n) {
        real sum = 0;

        for (int r = 0; r < equations; r++)
            sum += square(AT(slice, r, c));
        AT(slice, NORM, c) = from_real(sum);
    }
}

/* Column k itself unless another is four times as long. Exchanging costs a pass, and a modest factor loses nothing. */
INLINE int choose_pivot(struct slice slice, int n, int k, real *norm)
{
    real own = real_part(AT(slice, NORM, k)), largest = own;
    int best = k;

    for (int c = k + 1; c < n; c++) {
        real other = real_part(AT(slice, NORM, c));

        best = other > largest ? c : best;
        largest = other > largest ? other : largest;
    }
    bool stays = 16 * own >= largest && own > DEPENDENT * DEPENDENT;

    *norm = sqrt(stays ? own : largest);
    return stays ? k : best;
}

INLINE void exchange_columns(struct slice slice, int equations, int k, int other)
{
    EACH_OWN (r, -VECTORS, equations) {
        scalar kept = AT(slice, r, k);

        AT(slice, r, k) = AT(slice, r, other);
        AT(slice, r, other) = kept;
    }
    EACH_OWN (vector, 0, MOVING_INTEGERS) {
        int kept = INTEGER(slice, vector, k);

        INTEGER(slice, vector, k) = INTEGER(slice, vector, other);
        INTEGER(slice, vector, other) = kept;
    }
}

/* I - tau v v^H, where v is column k from the diagonal down, with `head` as its first entry. */
struct reflector {
    int k, equations;
    scalar head;
    real tau;
};

/* Rows whose reads are in flight together. A team has few columns for each work-item, and hides latency this way. */
#if LANES > 1 && NVIDIA
#define DEPTH 16
#else
#define DEPTH 4
#endif

/* Reflects `block` neighbouring columns, a constant up to 4, in one pass over v, and measures what remains of them
 * below row k. */
INLINE void reflect(struct slice slice, struct reflector v, int c, const int block)
{
    scalar dot[4];
    real remaining[4];

    UNROLLED (b, 0, 4)
        if (b < block)
            dot[b] = multiply(conjugate(v.head), AT(slice, v.k, c + b));
#if NVIDIA
#pragma unroll DEPTH
#endif
    for (int r = v.k + 1; r < v.equations; r++) {
        scalar entry = conjugate(AT(slice, r, v.k));

        UNROLLED (b, 0, 4)
            if (b < block)
                dot[b] = multiply_add(entry, AT(slice, r, c + b), dot[b]);
    }
    UNROLLED (b, 0, 4)
        if (b < block) {
            dot[b] *= -v.tau;
            remaining[b] = 0;
            AT(slice, v.k, c + b) += multiply(v.head, dot[b]);
        }
    /* Several rows are read before any is written: a compiler cannot tell that they do not overlap. */
    for (int r = v.k + 1; r < v.equations; r += DEPTH) {
        scalar entry[DEPTH][4];

        UNROLLED (down, 0, DEPTH)
            UNROLLED (b, 0, 4)
                if (b < block) {
                    int row = min(r + down, v.equations - 1);

                    entry[down][b] = multiply_add(AT(slice, row, v.k), dot[b], AT(slice, row, c + b));
                }
        UNROLLED (down, 0, DEPTH)
            UNROLLED (b, 0, 4)
                if (b < block && r + down < v.equations) {
                    AT(slice, r + down, c + b) = entry[down][b];
                    remaining[b] += square(entry[down][b]);
                }
    }
    UNROLLED (b, 0, 4)
        if (b < block)
            AT(slice, NORM, c + b) = from_real(remaining[b]);
}

/* Step k of the factorisation. False, with nothing changed, if no remaining column is longer than `negligible`. */
INLINE bool factor_step(struct slice slice, int n, int equations, int k, real negligible)
{
    real norm;
    int pivot = choose_pivot(slice, n, k, &norm), c = k + 1 + LANE;
    bool proceeds = norm > negligible;

    synchronise();
    if (proceeds && pivot != k)
        exchange_columns(slice, equations, k, pivot);
    synchronise();
    scalar top = AT(slice, k, k);
    real size = magnitude(top);
    scalar diagonal = size >= REAL_MIN ? top * (-1 / size) * norm : from_real(-norm);

    if (proceeds) {
        struct reflector v = {k, equations, top - diagonal, 1 / (norm * (norm + size))};

        for (; LANES == 1 && c + 3 <= n; c += 4)
            reflect(slice, v, c, 4);
        for (; LANES == 1 && c + 1 <= n; c += 2)
            reflect(slice, v, c, 2);
        for (; c <= n; c += LANES)
            reflect(slice, v, c, 1);
    }
    synchronise();
    if (proceeds && LANE == 0)
        AT(slice, k, k) = diagonal;
    synchronise();
    return proceeds;
}

/* Leaves the solution for the first `rank` columns in the vector NORM. For isai, also estimates ||R^-1|| from below, by
 * solving for a right-hand side of ones whose signs are chosen to make the solution grow. */
INLINE real substitute(struct slice slice, int n, int rank)
{
    real largest = 0;

    EACH_OWN (r, 0, rank)
        AT(slice, NORM, r) = ZERO;
    synchronise();
    for (int k = rank - 1; k >= 0; k--) {
        scalar inverse = reciprocal(AT(slice, k, k)), x = multiply(AT(slice, k, n), inverse),
               probe = AT(slice, NORM, k);

        probe = multiply(probe + from_real(copysign((real)1, real_part(probe))), inverse);
        largest = fmax(largest, largest_part(probe));
        synchronise();
        EACH_OWN (r, 0, k) {
            scalar entry = -AT(slice, r, k);

            AT(slice, r, n) = multiply_add(entry, x, AT(slice, r, n));
            if (METHOD == ISAI)
                AT(slice, NORM, r) = multiply_add(entry, probe, AT(slice, NORM, r));
        }
        if (LANE == 0)
            AT(slice, NORM, k) = x;
        synchronise();
    }
    return largest;
}

/* Householder QR with column pivoting, in a slice. */
#include "inverse/fit/triangle.cl"

/* More integers that move with the columns: see scratch_qr.cl. */
enum { CURSOR = POSITION + 1, END, HEAD, MOVING_INTEGERS };

/* What remains of them before step k. */
INLINE void measure_columns(struct slice slice, int n, int k, int equations)
{
    EACH_OWN (c, k, n) {
        real sum = 0;

        for (int r = k; r < equations; r++)
            sum += square(AT(slice, r, c));
        AT(slice, NORM, c) = from_real(sum);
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
        exchange_columns(slice, equations, MOVING_INTEGERS, k, pivot);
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

/* Makes a column of the triangle zero and moves it to the last place, as in Chan's rank-revealing QR. Givens rotations
 * restore the others, and the factorisation can go on from step rank - 1. */
INLINE void drop_column(struct slice slice, int n, int equations, int rank, int column)
{
    EACH_OWN (r, 0, equations)
        AT(slice, r, column) = ZERO;
    synchronise();
    for (int k = column; k + 1 < rank; k++) {
        exchange_columns(slice, equations, MOVING_INTEGERS, k, k + 1);
        synchronise();
        real norm = sqrt(square(AT(slice, k, k)) + square(AT(slice, k + 1, k)));
        scalar cosine = AT(slice, k, k) / norm, sine = AT(slice, k + 1, k) / norm;

        EACH_OWN (c, k + 2, n + 1) {
            scalar upper = AT(slice, k, c), lower = AT(slice, k + 1, c);

            AT(slice, k, c) = multiply_add(conjugate(cosine), upper, multiply(conjugate(sine), lower));
            AT(slice, k + 1, c) = multiply_add(cosine, lower, -multiply(sine, upper));
        }
        synchronise();
        if (LANE == 0)
            AT(slice, k, k) = from_real(norm);
    }
    measure_columns(slice, n, rank - 1, equations);
}

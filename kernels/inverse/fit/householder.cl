/* Householder QR with column pivoting, in a slice. A reflection touches only the rows in which its column has
 * nonzeros, from the first to the last, so the problem of a hub or a band costs far less than a full one. */
#include "common/least.cl"
#include "inverse/fit/triangle.cl"

/* More integers that move with the columns: see scratch_qr.cl. */
enum { CURSOR = POSITION + 1, END, HEAD, MOVING_INTEGERS };

/* What remains of a column's squared norm is found by subtraction while it stays above this, and else summed again. */
#define SUBTRACTS_TO BY_PRECISION(1e-4, 1e-2)

/* Of column c, in rows [first, last). */
INLINE real squared_norm(struct slice slice, int c, int first, int last)
{
    real sum = 0;

    for (int r = first; r < last; r++)
        sum += square(AT(slice, r, c));
    return sum;
}

/* What remains of the columns before step k. */
INLINE void measure_columns(struct slice slice, int n, int k, int equations)
{
    EACH_OWN (c, k, n)
        AT(slice, NORM, c) = from_real(squared_norm(slice, c, k, equations));
}

/* I - tau v v^H, where v is `head` in row k, and column k in rows [first, last). */
struct reflector {
    int k, first, last;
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
INLINE void reflect(struct slice slice, int n, int equations, struct reflector v, int c, const int block)
{
    scalar dot[4], top[4];
    real remaining[4];

    UNROLLED (b, 0, 4)
        if (b < block) {
            top[b] = AT(slice, v.k, c + b);
            dot[b] = multiply(conjugate(v.head), top[b]);
            remaining[b] = c + b < n ? real_part(AT(slice, NORM, c + b)) : INFINITY;
        }
#if NVIDIA
#pragma unroll DEPTH
#endif
    for (int r = v.first; r < v.last; r++) {
        scalar entry = conjugate(AT(slice, r, v.k));

        UNROLLED (b, 0, 4)
            if (b < block)
                dot[b] = multiply_add(entry, AT(slice, r, c + b), dot[b]);
    }
    UNROLLED (b, 0, 4)
        if (b < block) {
            dot[b] *= -v.tau;
            AT(slice, v.k, c + b) = top[b] += multiply(v.head, dot[b]);
            remaining[b] -= square(top[b]);
        }
    /* Several rows are read before any is written: a compiler cannot tell that they do not overlap. */
    for (int r = v.first; r < v.last; r += DEPTH) {
        scalar entry[DEPTH][4];

        UNROLLED (down, 0, DEPTH)
            UNROLLED (b, 0, 4)
                if (b < block) {
                    int row = min(r + down, v.last - 1);

                    entry[down][b] = multiply_add(AT(slice, row, v.k), dot[b], AT(slice, row, c + b));
                }
        UNROLLED (down, 0, DEPTH)
            UNROLLED (b, 0, 4)
                if (b < block && r + down < v.last)
                    AT(slice, r + down, c + b) = entry[down][b];
    }
    UNROLLED (b, 0, 4)
        if (b < block && c + b < n)
            AT(slice, NORM, c + b) =
                from_real(remaining[b] > SUBTRACTS_TO ? remaining[b] : squared_norm(slice, c + b, v.k + 1, equations));
}

/* The rows from the first nonzero of column k below the diagonal to the last. */
INLINE struct reflector find_nonzeros(struct slice slice, int equations, int k, local struct least *least, int *round)
{
    int first = equations, minus_last = 0;

    EACH_OWN (r, k + 1, equations)
        if (largest_part(AT(slice, r, k)) != 0) {
            first = min(first, r);
            minus_last = -(r + 1);
        }
#if LANES > 1
    first = team_least(first, least, *round).x;
    minus_last = team_least(minus_last, least + 1, *round).x;
    team_least(0, least + 2, (*round)++); /* the three keep one count of rounds */
#endif
    return (struct reflector){k, first, -minus_last};
}

/* Step k of the factorisation. False, with nothing changed, if no remaining column is longer than `negligible`. */
INLINE bool factor_step(struct slice slice, int n, int equations, int k, real negligible, local struct least *least,
                        int *round)
{
    real norm;
    int pivot = choose_pivot(slice, n, k, &norm), c = k + 1 + LANE;
    bool proceeds = norm > negligible;

    synchronise();
    if (proceeds && pivot != k)
        exchange_columns(slice, equations, MOVING_INTEGERS, k, pivot);
    synchronise();
    struct reflector v = find_nonzeros(slice, equations, k, least, round);
    scalar top = AT(slice, k, k);
    real size = magnitude(top);

    norm = sqrt(square(top) + squared_norm(slice, k, v.first, v.last));
    scalar diagonal = size >= REAL_MIN ? top * (-1 / size) * norm : from_real(-norm);

    if (proceeds) {
        v.head = top - diagonal;
        v.tau = 1 / (norm * (norm + size));
        for (; LANES == 1 && c + 3 <= n; c += 4)
            reflect(slice, n, equations, v, c, 4);
        for (; LANES == 1 && c + 1 <= n; c += 2)
            reflect(slice, n, equations, v, c, 2);
        for (; c <= n; c += LANES)
            reflect(slice, n, equations, v, c, 1);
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

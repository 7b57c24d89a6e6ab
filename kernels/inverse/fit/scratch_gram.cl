/* Long rows of spai, and those that meet dense rows of A, in global scratch.
 *
 * Computes  the triangle of scratch_qr.cl, by Cholesky with pivoting on A(J,:) A(J,:)^H in twice the working precision.
 *           Squaring the condition then loses nothing, and the work follows the entries that meet in a column, not the
 *           number of columns. A row is passed on to QR where that is the quicker, or the pivots missed a dependence,
 *           unless it meets a dense row: then the dependent member is dropped here.
 * Mapping   LANES work-items a row; see slice.cl. The slices are not interleaved, and a launch finishes its rows.
 * Limits    |J| as in src/inverse/tuning.c
 * Twin      src/reference/spai.c
 */
#include "inverse/fit/columns.cl"
#include "inverse/fit/triangle.cl"

/* Beside those of triangle.cl: for each finished step, -1 / its pivot, and that times its entry in the next column. */
enum { INVERSE = -VECTORS - 1, MULTIPLIER = -VECTORS - 2, ALL_VECTORS = VECTORS + 2 };
enum { DROPPED = POSITION + 1, INTEGER_VECTORS }; /* in the order of J */

/* The high and low parts of a square array and of the vectors. Below its diagonal are the products of the members, in
 * the order of J, and e_i is the last of them. On and above it, the triangle grows, in the order of the pivots. */
struct planes {
    struct slice high, low;
};

INLINE struct double_double get(struct planes planes, int r, int c)
{
    return dd_of(AT(planes.high, r, c), AT(planes.low, r, c));
}

INLINE void put(struct planes planes, int r, int c, struct double_double sum)
{
    AT(planes.high, r, c) = sum.high;
    AT(planes.low, r, c) = sum.low;
}

/* Member r meets an entry of member c, or begins one of its own. */
INLINE void meet(struct planes planes, int r, int c, scalar value, scalar *own)
{
    int row = c == r ? NORM : r;

    *own = c == r ? value : *own;
    put(planes, row, c, dd_add_inner(get(planes, row, c), *own, value));
}

/* A work-item takes a member, and meets the earlier ones in each of its columns. One loop serves for its entries and
 * for their columns, so that work-items do not wait for each other at every entry; and it reads one entry ahead. */
INLINE void multiply_listed(struct planes planes, struct columns columns, int n)
{
    EACH_OWN (r, 0, n) {
        int next = columns.first[r], end = columns.first[r + 1], earlier = NO_ENTRY, member = r;
        scalar own = ZERO, value = ZERO;

        for (int c = 0; c <= r; c++)
            put(planes, c == r ? NORM : r, c, DD_ZERO);
        while (earlier != NO_ENTRY || next < end) {
            int entry = earlier != NO_ENTRY ? earlier : next++, coming_member = columns.member[entry];
            scalar coming_value = columns.value[entry];

            earlier = columns.earlier[entry];
            meet(planes, r, member, value, &own);
            member = coming_member;
            value = coming_value;
        }
        meet(planes, r, member, value, &own);
        put(planes, NORM, r, dd_rounded(get(planes, NORM, r)));
    }
}

/* The products that the lists leave out: those with a dense member, and those with e_i. */
INLINE void multiply_unlisted(FIT, struct planes planes, int i, global const int *j, int n)
{
    for (int dense = 0; dense < n; dense++)
        EACH_OWN (other, 0, (is_dense(a_start, j[dense]) ? n : 0)) {
            int r = max(dense, other), c = min(dense, other);

            if (other <= dense || !is_dense(a_start, j[other]))
                put(planes, r == c ? NORM : r, c, look_up_product(PASS(a), weight, PASS_PRODUCTS, j[r], j[c]));
        }
    EACH_OWN (c, 0, n) {
        put(planes, n, c, dd_of(conjugate(entry_of(PASS(a), j[c], i)) * weight[j[c]], ZERO));
        put(planes, SCALE, c, dd_of(from_real(weight[j[c]]), ZERO));
        INTEGER(planes.high, POSITION, c) = c;
        if (INTEGER(planes.high, DROPPED, c))
            put(planes, NORM, c, DD_ZERO);
    }
}

/* Row k of the triangle in `block` neighbouring columns, a constant up to 4, and what remains of their norms. */
INLINE void extend_triangle(struct planes planes, int n, int k, int c, const int block)
{
    int pivot = INTEGER(planes.high, POSITION, k);
    struct double_double sum[4];

    UNROLLED (b, 0, 4)
        if (b < block) {
            int member = c + b < n ? INTEGER(planes.high, POSITION, c + b) : n;

            sum[b] = member > pivot ? get(planes, member, pivot) : dd_conjugate(get(planes, pivot, member));
        }
#if NVIDIA
#pragma unroll 8
#endif
    for (int step = 0; step < k; step++) {
        struct double_double multiplier = get(planes, MULTIPLIER, step);

        if (LANES > 1 || largest_part(multiplier.high) > 0)
            UNROLLED (b, 0, 4)
                if (b < block)
                    sum[b] = dd_add_dd_inner(sum[b], get(planes, step, c + b), multiplier);
    }
    UNROLLED (b, 0, 4)
        if (b < block) {
            struct double_double entry = dd_rounded(sum[b]);
            struct double_double scaled = dd_add_dd_inner(DD_ZERO, entry, get(planes, INVERSE, k));

            put(planes, k, c + b, entry);
            if (c + b < n)
                put(planes, NORM, c + b, dd_rounded(dd_add_dd_inner(get(planes, NORM, c + b), scaled, entry)));
        }
}

/* Step k of L D L^H, which leaves row k of D L^T. False, with nothing changed, if all remaining members depend on those
 * before. */
INLINE bool factor_step(struct planes planes, int n, int k)
{
    real norm;
    int pivot = choose_pivot(planes.high, n, k, &norm), c = k + 1 + LANE;
    bool proceeds = norm > DEPENDENT;

    synchronise();
    if (proceeds && pivot != k) {
        exchange_columns(planes.high, k, POSITION + 1, k, pivot);
        exchange_columns(planes.low, k, 0, k, pivot);
    }
    synchronise();
    EACH_OWN (step, 0, k)
        put(planes, MULTIPLIER, step, dd_add_dd_inner(DD_ZERO, get(planes, step, k), get(planes, INVERSE, step)));
    if (proceeds && LANE == 0) {
        put(planes, INVERSE, k, dd_minus_inverse(get(planes, NORM, k)));
        AT(planes.high, k, k) = from_real(real_part(AT(planes.high, NORM, k)));
    }
    synchronise();
    for (; proceeds && LANES == 1 && c + 3 <= n; c += 4)
        extend_triangle(planes, n, k, c, 4);
    for (; proceeds && c <= n; c += LANES)
        extend_triangle(planes, n, k, c, 1);
    synchronise();
    return proceeds;
}

/* The work here grows with the square of the share of A(J,:) that is filled, and that of QR does not. Past this share
 * QR is the quicker, above all with a CPU's vector unit. */
#define MOST_FILLED (SERIAL ? 0.25f : 0.6f)

INLINE bool suits_qr(struct columns columns, int n)
{
    return columns.dense == 0 && columns.first[n] > MOST_FILLED * n * columns.count;
}

KERNEL_OF(THREADS) fit(FIT, SLICES, int most_entries)
{
    int slot = get_global_id(0) / LANES;

#if LANES == 1
    if (slot >= count)
        return;
#endif
    int i = row_in_slot(PASS_FIT, slot), n = m_start[i + 1] - m_start[i];
    global const int *j = m_column + m_start[i];
    struct planes planes = {take_slice(PASS_SLICES, count, slot, ALL_VECTORS),
                            take_slice(PASS_SLICES, count, slot, width + 2 * ALL_VECTORS)};
    struct columns columns =
        place_columns(&AT(planes.low, width, 0), &INTEGER(planes.high, INTEGER_VECTORS, 0), width, most_entries);

    list_columns(PASS_FIT, j, n, &columns);
    if (suits_qr(columns, n)) {
        if (LANE == 0)
            reject(PASS_FIT, i, 1);
        return;
    }
    EACH_OWN (c, 0, n)
        INTEGER(planes.high, DROPPED, c) = false;
    for (;;) { /* each turn drops a member */
        int rank = 0;

        multiply_listed(planes, columns, n);
        synchronise();
        multiply_unlisted(PASS_FIT, planes, i, j, n);
        synchronise();
        while (rank < n && factor_step(planes, n, rank))
            rank++;
        struct peak peak = substitute(planes.high, n, rank, true);

        if (peak.size <= HIGHEST_PEAK || columns.dense == 0) {
            finish(PASS_FIT, planes.high, i, n, rank, peak.size <= HIGHEST_PEAK);
            return;
        }
        if (LANE == 0)
            INTEGER(planes.high, DROPPED, INTEGER(planes.high, POSITION, peak.column)) = true;
        synchronise();
    }
}

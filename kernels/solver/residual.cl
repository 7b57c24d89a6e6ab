/* The true residual, on which every verdict rests.
 *
 * Computes  r = b - A x by the cautious sums of double_double.cl. A plain product errs by EPSILON |A| |x|, and where A
 *           is singular, restarts can fit a huge x to just those errors.
 * Mapping   on a CPU, a work-item a share of the rows, and real ones four abreast; on a GPU, a work-item a row, and the
 * whole work-group for a row past LONG_ROW. A lone work-item adds a row's terms in order, so that the high part of its
 * sum has the very errors of the plain loop that a user checks x with. Twin      src/solver/residual.c
 */
#include "common/long_rows.cl"
#include "linalg/sums.cl"

/* A CPU adds four reals as fast as one, so there a sum has four parts: one for each of four rows. */
#define ABREAST (SERIAL && !COMPLEX)
#if SINGLE
typedef float4 real_quad;
#define AS_MASK convert_int4
#else
typedef double4 real_quad;
#define AS_MASK convert_long4
#endif

#if ABREAST
#define scalar real_quad
#endif
#include "common/double_double.cl"
#undef scalar

/* The values of A are reals, or with `is_complex` pairs of them. */
#define TERMS PATTERN(a), global const real *restrict a_value, int is_complex, global const scalar *restrict x
#define PASS_TERMS PASS(a), is_complex, x

INLINE scalar entry_at(global const real *a_value, int is_complex, long p)
{
#if COMPLEX
    if (is_complex)
        return (scalar)(a_value[2 * p], a_value[2 * p + 1]);
#endif
    return from_real(a_value[p]);
}

/* At least |z|, and cheap. */
INLINE real bound_of(scalar z)
{
    return fabs(real_part(z)) + fabs(imaginary_part(z));
}

/* What refinement needs of each row: b - A x with no caution, |A| |x| + |b|, by how much |a_ii x_i| surely exceeds
 * the row's other terms, and the same for an x of ones. */
struct details {
    bool are_wanted;
    global scalar *r, *size;
    global real_pair *margin;
};

struct share {
    struct double_double sum;
    real_pair diagonal, others; /* of |A| |x|, and of |A| 1 */
};

#if ABREAST
/* The first `count` parts. */
INLINE void store_some(real_quad values, int count, global real *to)
{
    real parts[] = {values.x, values.y, values.z, values.w};

    UNROLLED (k, 0, 4)
        if (k < count)
            to[k] = parts[k];
}

#define QUAD(type, of) (type)(of(0), of(1), of(2), of(3))

/* Rows i to i + count - 1, for a count of at most 4. */
INLINE void form_abreast(TERMS, long i, int count, global const real *b, global real *r, struct details details)
{
    struct double_double sum = dd_of((real_quad)0, (real_quad)0);
    real_quad off_diagonal = 0, own_entry = 0, other_entries = 0;
    long start[5];
    int shortest = INT_MAX, longest = 0;

    UNROLLED (k, 0, 5)
        start[k] = a_start[i + min(k, count)];
    UNROLLED (k, 0, 4) {
        int length = start[k + 1] - start[k];

        shortest = length < shortest ? length : shortest;
        longest = length > longest ? length : longest;
    }
    /* First the steps that all four rows have, which need no test. Then zeros pad the shorter rows. */
    UNROLLED (is_tail, 0, 2)
        for (long step = is_tail ? shortest : 0; step < (is_tail ? longest : shortest); step++) {
#define IS_THERE(k) (!is_tail || start[k] + step < start[k + 1])
#define COLUMN_OF(k) (IS_THERE(k) ? a_column[start[k] + step] : -1)
#define ENTRY_OF(k) (IS_THERE(k) ? a_value[start[k] + step] : 0)
#define X_OF(k) (IS_THERE(k) ? x[a_column[start[k] + step]] : 0)
            real_quad entry = QUAD(real_quad, ENTRY_OF), z = QUAD(real_quad, X_OF);

            sum = dd_add_product(sum, entry, z);
            if (details.are_wanted) {
                int4 is_own = QUAD(int4, COLUMN_OF) - (int)i == (int4)(0, 1, 2, 3);
                real_quad size = fabs(entry), other = AS_MASK(is_own) ? (real_quad)0 : size;

                own_entry += size - other;
                other_entries += other;
                off_diagonal += other * fabs(z);
            }
        }
#define B_OF(k) (b && k < count ? b[i + k] : 0)
#define OWN_X(k) (k < count ? x[i + k] : 0)
    real_quad wanted = QUAD(real_quad, B_OF), on_diagonal = own_entry * fabs(QUAD(real_quad, OWN_X));
    real_quad margin = on_diagonal * (1 - 64 * EPSILON) - off_diagonal;
    real_quad unit_margin = own_entry * (1 - 64 * EPSILON) - other_entries;

    store_some(cautious_difference(wanted, sum), count, r + i);
    if (details.are_wanted) {
        global real *margins = (global real *)(details.margin + i);

        store_some(plain_difference(wanted, sum), count, details.r + i);
        store_some(on_diagonal + off_diagonal + fabs(wanted), count, details.size + i);
        store_some((real_quad)(margin.x, unit_margin.x, margin.y, unit_margin.y), 2 * count, margins);
        store_some((real_quad)(margin.z, unit_margin.z, margin.w, unit_margin.w), 2 * count - 4, margins + 4);
    }
}
#else
/* Of row i of A x, the share of one of `lanes` work-items. */
INLINE struct share share_of_row(TERMS, bool with_sizes, long i, int lane, int lanes)
{
    struct share share = {dd_of(ZERO, ZERO), (real_pair)0, (real_pair)0};

    for (long p = (long)a_start[i] + lane, end = a_start[i + 1]; p < end; p += lanes) {
        scalar z = x[a_column[p]], entry = entry_at(a_value, is_complex, p);

        if (with_sizes && a_column[p] == i)
            share.diagonal = (real_pair)(magnitude(multiply(entry, z)), magnitude(entry));
        else if (with_sizes)
            share.others += (real_pair)(bound_of(multiply(entry, z)), bound_of(entry));
#if COMPLEX
        if (is_complex) {
            struct double_double turned = dd_add_product(dd_of(ZERO, ZERO), (scalar)(entry.y), (scalar)(-z.y, z.x));

            share.sum = dd_add(share.sum, dd_add_product(turned, (scalar)(entry.x), z));
            continue;
        }
#endif
        share.sum = dd_add_product(share.sum, (scalar)(real_part(entry)), z);
    }
    return share;
}

INLINE void finish_row(long i, struct share row, scalar b, global scalar *r, struct details details)
{
    r[i] = cautious_difference(b, row.sum);
    if (details.are_wanted) {
        details.r[i] = plain_difference(b, row.sum);
        details.size[i] = from_real(row.diagonal.x + row.others.x + bound_of(b));
        details.margin[i] = row.diagonal * (1 - 64 * EPSILON) - row.others;
    }
}

/* The first work-item gets the sum of all shares. */
INLINE struct share join_shares(struct share own, local struct share *shares)
{
    int item = get_local_id(0), count = item == 0 ? TEAM : 0;

    shares[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 1; k < count; k++) {
        own.sum = dd_add(own.sum, shares[k].sum);
        own.diagonal += shares[k].diagonal;
        own.others += shares[k].others;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return own;
}
#endif

/* A null b is zero. */
INLINE void form_rows(int rows, TERMS, global const scalar *restrict b, global scalar *restrict r,
                      struct details details, local struct share *shares)
{
#if ABREAST
    long i = share_start(rows, TEAM_INDEX, TEAM_COUNT), end = share_start(rows, TEAM_INDEX + 1, TEAM_COUNT);

    for (; i + 4 <= end; i += 4)
        form_abreast(PASS_TERMS, i, 4, b, r, details);
    if (i < end)
        form_abreast(PASS_TERMS, i, end - i, b, r, details);
#elif SERIAL
    EACH (i, rows)
        finish_row(i, share_of_row(PASS_TERMS, details.are_wanted, i, 0, 1), b ? b[i] : ZERO, r, details);
#else
    long i = get_global_id(0);

    if (is_short_row(a_start, rows, i))
        finish_row(i, share_of_row(PASS_TERMS, details.are_wanted, i, 0, 1), b ? b[i] : ZERO, r, details);
    EACH_LONG_ROW (row, a_start, rows, 0) {
        struct share whole =
            join_shares(share_of_row(PASS_TERMS, details.are_wanted, row, get_local_id(0), GROUP), shares);

        if (get_local_id(0) == 0)
            finish_row(row, whole, b ? b[row] : ZERO, r, details);
    }
#endif
}

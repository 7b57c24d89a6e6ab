/* The rows of A that a local problem names, which are its *members*. The includer defines how many work-items share
 * them, as MEMBER_LANES. */
#include "inverse/fit/fit.cl"

enum { SEARCH = ORDER <= 8 ? 8 : ORDER <= 16 ? 16 : ORDER <= 32 ? 32 : ORDER <= 64 ? 64 : 128 };

struct members {
    real w[ORDER];
    int2 span[ORDER];  /* the entries of each */
    int j[SEARCH + 1]; /* J, filled up with NO_COLUMN */
};

/* Takes the first n of row i's pattern. With `ends_in_own`, row i itself is the array's last row. */
INLINE void load_members(FIT, int i, int n, bool ends_in_own, int lane, local struct members *members)
{
    UNROLLED (turn, 0, (SEARCH + MEMBER_LANES - 1) / MEMBER_LANES) {
        int r = turn * MEMBER_LANES + lane;
        int j = r < n ? m_column[m_start[i] + r] : NO_COLUMN, row = ends_in_own && r == ORDER - 1 ? i : j;

        if (r < SEARCH)
            members->j[r] = j;
        if (r < ORDER) {
            members->w[r] = row == NO_COLUMN ? 0 : weight[row];
            members->span[r] = row == NO_COLUMN ? (int2)0 : (int2)(a_start[row], end_of_row(PASS_FIT, row));
        }
    }
}

INLINE int3 quartiles_of(local const struct members *members)
{
    return (int3)(members->j[SEARCH / 4], members->j[SEARCH / 2], members->j[SEARCH / 4 * 3]);
}

/* For each column, its place in J or else ORDER, by bisection. The first steps compare with J's quartiles, held in
 * registers. The searches go side by side, so that their reads overlap. They count in bytes, which spares each step
 * two instructions. */
INLINE void search_pattern(local const struct members *members, int3 quartile, const int batch, const int *column,
                           int *place)
{
    local const char *j = (local const char *)members->j;

    UNROLLED (k, 0, batch) {
        bool is_upper = column[k] >= quartile.y;

        place[k] = (is_upper ? 2 * SEARCH : 0) + (column[k] >= (is_upper ? quartile.z : quartile.x) ? SEARCH : 0);
    }
#pragma unroll
    for (int step = SEARCH / 8; step > 0; step /= 2) {
        UNROLLED (k, 0, batch)
            place[k] = ((local const int *)(j + place[k]))[step] <= column[k] ? place[k] + 4 * step : place[k];
    }
    UNROLLED (k, 0, batch)
        place[k] = *(local const int *)(j + place[k]) == column[k] ? place[k] >> 2 : ORDER;
}

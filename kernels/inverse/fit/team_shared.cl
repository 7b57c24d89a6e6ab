/* A team's local memory, and the rows of A that its problem names. */
#include "inverse/fit/tiles.cl"

enum {
    STRIP_ROWS = METHOD == SPAI && !LOOKS_UP                            ? 1
                 : SHARES && METHOD == FSAI && SIDE < LARGEST_SUPERNODE ? LARGEST_SUPERNODE - 1
                                                                        : SIDE,
    SEARCH = ORDER <= 8    ? 8
             : ORDER <= 16 ? 16
             : ORDER <= 32 ? 32
             : ORDER <= 64 ? 64
                           : 128
};

struct shared {
    vector_pair vectors[2];
    union {
        scalar strip[STRIP_ROWS][STRIP];
        real evidence[3][LANES];
    } reused;
    real w[ORDER];
    int2 span[ORDER];  /* the entries of each row of A */
    int j[SEARCH + 1]; /* J, filled up with NO_COLUMN */
};

INLINE void load_pattern(FIT, int i, int n, int lane, local struct shared *shared)
{
    for (int r = lane; r < SEARCH; r += LANES) {
        int j = r < n ? m_column[m_start[i] + r] : NO_COLUMN, row = METHOD == FSAI && r == LAST ? i : j;

        shared->j[r] = j;
        if (r < ORDER) {
            shared->w[r] = row == NO_COLUMN ? 0 : weight[row];
            shared->span[r] = row == NO_COLUMN ? (int2)0 : (int2)(a_start[row], end_of_row(PASS_FIT, row));
        }
    }
}

/* Where the values of a block of COLUMNS vectors lie, and which of them a work-item takes.
 *
 * On a GPU the columns of a row lie side by side, and ACROSS neighbouring work-items share the row. So one entry of a
 * matrix gathers whole lines of the cache. On a CPU one column follows another, and neighbouring work-groups share it.
 *
 *     GPU   a0 b0 a1 b1 a2 b2        CPU   a0 a1 a2 b0 b1 b2
 *
 * A work-item keeps its OWN_COLUMNS columns throughout a kernel. With one column, all of this is a plain vector.
 */
#include "common/scalar.cl"

#ifndef COLUMNS
#define COLUMNS 1
#endif
#ifndef OWN_COLUMNS
#define OWN_COLUMNS 1
#endif

#define ROW_SHARERS (COLUMNS / OWN_COLUMNS)
#define ACROSS (SERIAL ? 1 : ROW_SHARERS)

/* The work-item's first column. */
#define COLUMN ((uint)(SERIAL ? get_group_id(0) : get_local_id(0)) % ROW_SHARERS * OWN_COLUMNS)

/* The work-group's number and their count, among those of the same columns. */
#define TEAM_INDEX ((uint)get_group_id(0) / (SERIAL ? ROW_SHARERS : 1))
#define TEAM_COUNT ((uint)get_num_groups(0) / (SERIAL ? ROW_SHARERS : 1))

/* Of row i of the work-item's column c, in a block of `length` rows. */
INLINE size_t place_of(size_t i, uint c, uint length)
{
    return SERIAL ? (size_t)(COLUMN + c) * length + i : i * COLUMNS + COLUMN + c;
}

INLINE size_t row_at(size_t place, uint length)
{
    return SERIAL ? place - place_of(0, 0, length) : place / COLUMNS;
}

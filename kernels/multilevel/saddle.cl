/* The blocks of a saddle point.
 *
 * Computes  which rows are constraints; the matrices that select them and the others; and Z, for which the constraints'
 *           rows of A Z are the Schur complement with the leading block's diagonal in that block's place
 * Mapping   a work-item a row
 * Twin      src/api/parts_check.c
 */
#include "common/emit.cl"
#include "common/scalar.cl"
#include "multilevel/constants.cl"

#define LOOKED_AT 64

/* That of the real part, or where that is zero of the imaginary part. */
INLINE int sign_of(scalar z)
{
    real part = real_part(z) != 0 ? real_part(z) : imaginary_part(z);

    return (part > 0) - (part < 0);
}

/* What rounding or a regularisation has left of a zero counts as zero: an a_ii far below some a_ij and a_jj, with
 * |a_ii a_jj| < |a_ij a_ji|. So a leading block may be as small as its units make it. */
INLINE int sign_of_diagonal(MATRIX(a), int i)
{
    scalar diagonal = entry_of(PASS(a), i, i);
    real own = largest_part(diagonal);
    int sign = sign_of(diagonal);

    for (int p = a_start[i], last = p + min(a_start[i + 1] - p, LOOKED_AT); p < last && sign != 0; p++) {
        real entry = largest_part(a_value[p]);

        if (entry <= DWARFED * own)
            continue;
        int j = a_column[p];
        scalar other = entry_of(PASS(a), j, j);

        if (sign_of(other) == sign && largest_part(other) > DWARFED * own &&
            own / entry * largest_part(other) < largest_part(entry_of(PASS(a), j, i)))
            sign = 0;
    }
    return sign;
}

KERNEL mark_sign(int rows, int sign, MATRIX(a), global int *restrict marks)
{
    size_t i = get_global_id(0);

    if (i < rows)
        marks[i] = sign_of_diagonal(PASS(a), i) == sign;
}

/* `number` counts the leading rows before each row. */
INLINE bool is_leading(global const int *restrict number, int i)
{
    return number[i + 1] > number[i];
}

/* The columns of the identity for the leading rows, or for the constraints. */
KERNEL select_columns(int rows, int leading, global const int *restrict number, global int *restrict start,
                      global int *restrict column, global scalar *restrict value)
{
    size_t i = get_global_id(0);

    if (i > rows)
        return;
    int place = leading ? number[i] : i - number[i];

    start[i] = place;
    if (i < rows && is_leading(number, i) == leading) {
        column[place] = place;
        value[place] = ONE;
    }
}

INLINE int count_constraints(PATTERN(a), global const int *restrict number, int i)
{
    int count = 0;

    EACH_IN_ROW (p, a_start, i, 0, 1)
        count += !is_leading(number, a_column[p]);
    return count;
}

/* Runs twice, as in emit.cl. A leading row in more than `most` constraints is left empty. */
KERNEL eliminate(int rows, int most, global const int *restrict number, MATRIX(a), global int *z_start,
                 global int *z_column, global scalar *z_value)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int place = first_place(z_start, z_column, i);

    if (!is_leading(number, i)) {
        if (z_column)
            z_value[place] = ONE;
        emit(z_column, &place, i - number[i]);
    } else if (a_start[i + 1] - a_start[i] <= most || count_constraints(PASS_PATTERN(a), number, i) <= most) {
        scalar diagonal = entry_of(PASS(a), i, i);
        scalar inverse = largest_part(diagonal) >= REAL_MIN ? reciprocal(diagonal) : ZERO;

        EACH_IN_ROW (p, a_start, i, 0, 1) {
            int j = a_column[p];

            if (is_leading(number, j))
                continue;
            if (z_column)
                z_value[place] = -multiply(a_value[p], inverse);
            emit(z_column, &place, j - number[j]);
        }
    }
    if (!z_column)
        z_start[i] = place;
}

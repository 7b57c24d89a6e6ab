/* The array of guard.cl entry by entry, for a row of M that meets rows of A far longer than the rest. None of those is
 * read in full: an entry is a search, or for spai a product that follows the shorter row or comes from a table. */
#include "inverse/fit/fit.cl"

/* The entry for members r and c, of which r may be the right-hand side of row i instead. Only isai has c > r. */
INLINE scalar look_up_entry(FIT, int i, bool is_right_side, int r, int c)
{
    if (METHOD == FSAI)
        return entry_of(PASS(a), r, c) * (sign * weight[r]) * weight[c];
    if (METHOD == ISAI)
        return is_right_side ? from_real(c == i) : entry_of(PASS(a), r, c) * weight[r];
    if (is_right_side)
        return conjugate(entry_of(PASS(a), c, i)) * weight[c];
    return r == c ? from_real(weight[r] > 0) : look_up_product(PASS(a), weight, PASS_PRODUCTS, r, c).high;
}

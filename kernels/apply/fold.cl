/* Many parts of a sum into few.
 *
 * Computes  folded[g] = the sum of work-group g's share of the parts
 */
#include "apply/sums.cl"

TEAM_KERNEL fold(SUMS(many), global struct sums *restrict folded)
{
    local struct exchange exchange;
    struct sums own = NO_SUMS;

    EACH (k, many_count)
        own = add_sums(own, many_parts[k]);
    leave_part(own, folded, &exchange);
}

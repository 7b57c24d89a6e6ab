/* Many parts of a sum into few.
 *
 * Computes  folded[g] = the sum of work-group g's share of the parts
 */
#include "linalg/sums.cl"

TEAM_KERNEL fold(SUMS(many), global sum_pair *restrict folded)
{
    local struct exchange exchange;
    sum_pair own = 0;

    EACH (k, many_count)
        own += many_parts[k];
    leave_part(own, folded, &exchange);
}

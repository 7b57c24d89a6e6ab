/* The vectors of A x = b, at whatever scale the caller has them.
 *
 * Mapping   a work-group a share of the vectors
 */
#include "solver/residual.cl"

/* norms[g] = the norm of work-group g's share of v. Scales before squaring. */
TEAM_KERNEL measure(int n, global const scalar *restrict v, global real *restrict norms)
{
    local real exchange[TEAM];
    int lane = get_local_id(0);
    real largest = REAL_MIN, sum = 0;

    EACH (i, n)
        largest = fmax(largest, largest_part(v[i]));
    /* Its reciprocal must not be subnormal: in single precision a device may take that for zero. */
    largest = fmin(largest, 1 / REAL_MIN);
    real shrink = 1 / largest;

    EACH (i, n)
        sum += square(shrink * v[i]);
    exchange[lane] = largest * sqrt(sum);
    for (int distance = TEAM / 2; distance > 0; distance /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (lane < distance)
            exchange[lane] = hypot(exchange[lane], exchange[lane + distance]);
    }
    if (lane == 0)
        norms[get_group_id(0)] = exchange[0];
}

/* Sums over the 2^shift work-items that share a row. On a CPU there is one. */
#include "common/scalar.cl"

struct row_total {
    real sum, largest;
    real before; /* the sum over the work-items before this one */
};

/* Every work-item of the group must call it. `shared` has 2 * GROUP places. */
INLINE struct row_total total_of_row(real term, real bid, int shift, local real *shared)
{
#if SERIAL
    return (struct row_total){term, bid, 0};
#else
    struct row_total total = {0, bid, 0};
    int lane = lanes_lane(shift);

    shared[get_local_id(0)] = term;
    shared[GROUP + get_local_id(0)] = bid;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 1 << shift; k++) {
        local const real *other = shared + get_local_id(0) - lane + k;

        total.before = k == lane ? total.sum : total.before;
        total.sum += other[0];
        total.largest = fmax(total.largest, other[GROUP]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return total;
#endif
}

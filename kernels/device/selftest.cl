/* Shows the host how the device sees its data.
 *
 * Computes  the facts below, and values[k] = (the value at the mirrored place in k's work-group)^2; and a long
 *           run of a recurrence
 * Twin      src/device/selftest.c
 */
#include "common/scalar.cl"

enum { BYTE_ORDER_SEEN, INT_SIZE, LONG_SIZE, REAL_SIZE, SCALAR_SIZE, ARGUMENTS_SEEN };

KERNEL selftest(int word, long wide, real fraction, global int *facts, global scalar *values)
{
    local scalar exchange[GROUP];
    int lane = get_local_id(0);

    if (get_global_id(0) == 0) {
        global const uchar *bytes = (global const uchar *)facts;

        facts[BYTE_ORDER_SEEN] = bytes[0] == 1 && bytes[3] == 4 && facts[BYTE_ORDER_SEEN] == word;
        facts[INT_SIZE] = sizeof(int);
        facts[LONG_SIZE] = sizeof(long);
        facts[REAL_SIZE] = sizeof(real);
        facts[SCALAR_SIZE] = sizeof(scalar);
        facts[ARGUMENTS_SEEN] = wide == -(3L << 40) && fraction * 8 == 3;
    }
    exchange[lane] = values[get_global_id(0)];
    barrier(CLK_LOCAL_MEM_FENCE);
    values[get_global_id(0)] = multiply(exchange[GROUP - 1 - lane], exchange[GROUP - 1 - lane]);
}

KERNEL recur(int steps, global uint *state)
{
    uint x = 1;

    if (get_global_id(0) > 0)
        return;
    for (int k = 0; k < steps; k++)
        x = x * 1664525U + 1013904223U;
    *state = x;
}

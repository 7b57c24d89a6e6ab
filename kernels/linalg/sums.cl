/* Walking a vector, and summing over it in a fixed order.
 *
 * A kernel that sums leaves one part for each work-group. The kernel that needs the total adds the parts up in every
 * one of its own work-groups, which spares a launch and needs no atomics. In a block of columns, a work-item walks and
 * sums its own column alone.
 */
#include "linalg/columns.cl"

/* A CPU runs one work-item a work-group, on a contiguous share. */
#define TEAM (SERIAL ? 1 : GROUP)
#define TEAM_KERNEL KERNEL_OF(TEAM)

/* Where share `part` of `parts` begins. Shares are whole multiples of the team, so that loads stay aligned. */
INLINE uint share_start(uint length, uint part, uint parts)
{
    uint span = (length + parts * TEAM - 1) / (parts * TEAM) * TEAM;

    return min((ulong)part * span, (ulong)length);
}

/* i is a place in the block. */
#define EACH_OF_SHARE(i, length, part, parts)                                                                          \
    for (size_t i##_base = SERIAL ? place_of(0, 0, length) : 0,                                                        \
                i = i##_base + share_start((length)*ACROSS, part, parts) + get_local_id(0),                            \
                i##_end = i##_base + share_start((length)*ACROSS, (part) + 1, parts);                                  \
         i < i##_end; i += TEAM)
#define EACH(i, length) EACH_OF_SHARE (i, length, TEAM_INDEX, TEAM_COUNT)

/* 2^exponent z, in two factors, since one might be out of range. */
INLINE scalar shifted(scalar z, int exponent)
{
    return z * ldexp((real)1, exponent / 2) * ldexp((real)1, exponent - exponent / 2);
}

/* A pair of scalars: w^H y, and the real y^H y. */
#if !COMPLEX
typedef real_pair sum_pair;
#elif SINGLE
typedef float4 sum_pair;
#else
typedef double4 sum_pair;
#endif

#define SUMS(name) global const sum_pair *restrict name##_parts, int name##_count
#define TOTAL(name, exchange) total_of(name##_parts, name##_count, exchange)

INLINE sum_pair pair_of(scalar dot, real square)
{
    return (sum_pair)(dot, from_real(square));
}

INLINE scalar dot_of(sum_pair sums)
{
    return sums.lo;
}

INLINE real square_of(sum_pair sums)
{
    return real_part(sums.hi);
}

INLINE sum_pair add_terms(sum_pair sums, scalar w, scalar y)
{
    return pair_of(multiply_add(conjugate(w), y, dot_of(sums)), square_of(sums) + square(y));
}

#define FAN (TEAM < 16 ? TEAM : 16)

struct exchange {
    sum_pair own[TEAM], fan[FAN];
};

/* Leaves the team's sum spread over exchange->fan. */
INLINE void sum_to_fan(sum_pair own, local struct exchange *exchange)
{
    int lane = get_local_id(0);

    exchange->own[lane] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < FAN) {
        UNROLLED (k, 1, TEAM / FAN)
            own += exchange->own[k * FAN + lane];
        exchange->fan[lane] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE sum_pair sum_of_fan(local const struct exchange *exchange)
{
    local const sum_pair *fan = exchange->fan + get_local_id(0) % ACROSS;
    sum_pair sum = fan[0];

    UNROLLED (k, 1, FAN / ACROSS)
        sum += fan[k * ACROSS];
    return sum;
}

/* Every work-item of a column gets the same bits. */
INLINE sum_pair team_sum(sum_pair own, local struct exchange *exchange)
{
    sum_to_fan(own, exchange);
    return sum_of_fan(exchange);
}

INLINE scalar team_sum_scalar(scalar own, local struct exchange *exchange)
{
    return dot_of(team_sum((sum_pair)(own, own), exchange));
}

INLINE sum_pair total_of(global const sum_pair *parts, int count, local struct exchange *exchange)
{
    sum_pair own = 0;

    for (int k = get_local_id(0) / ACROSS; k < count; k += TEAM / ACROSS)
        own += parts[place_of(k, 0, count)];
    return team_sum(own, exchange);
}

/* The parts are a block too, with a row for each work-group. This one is of the work-item's column c. */
INLINE void leave_part_of(uint c, sum_pair own, global sum_pair *parts, local struct exchange *exchange)
{
    sum_to_fan(own, exchange);
    if (parts && get_local_id(0) < ACROSS)
        parts[place_of(TEAM_INDEX, c, TEAM_COUNT)] = sum_of_fan(exchange);
}

INLINE void leave_part(sum_pair own, global sum_pair *parts, local struct exchange *exchange)
{
    leave_part_of(0, own, parts, exchange);
}

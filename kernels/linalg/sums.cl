/* Walking a vector, and summing over it in a fixed order.
 *
 * A kernel that sums leaves one part for each work-group. The kernel that needs the total adds the parts up in every
 * one of its own work-groups, which spares a launch and needs no atomics.
 */
#include "common/scalar.cl"

/* A CPU runs one work-item a work-group, on a contiguous share. */
#define TEAM (SERIAL ? 1 : GROUP)
#define TEAM_KERNEL KERNEL_OF(TEAM)

/* Where share `part` of `parts` begins. Shares are whole multiples of the team, so that loads stay aligned. */
INLINE uint share_start(uint length, uint part, uint parts)
{
    uint span = (length + parts * TEAM - 1) / (parts * TEAM) * TEAM;

    return min((ulong)part * span, (ulong)length);
}

#define EACH_OF_SHARE(i, length, part, parts)                                                                          \
    for (size_t i = share_start(length, part, parts) + get_local_id(0),                                                \
                i##_end = share_start(length, (part) + 1, parts);                                                      \
         i < i##_end; i += TEAM)
#define EACH(i, length) EACH_OF_SHARE (i, length, get_group_id(0), get_num_groups(0))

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
    sum_pair sum = exchange->fan[0];

    UNROLLED (k, 1, FAN)
        sum += exchange->fan[k];
    return sum;
}

/* Every work-item gets the same bits. */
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

    for (int k = get_local_id(0); k < count; k += TEAM)
        own += parts[k];
    return team_sum(own, exchange);
}

INLINE void leave_part(sum_pair own, global sum_pair *parts, local struct exchange *exchange)
{
    sum_to_fan(own, exchange);
    if (parts && get_local_id(0) == 0)
        parts[get_group_id(0)] = sum_of_fan(exchange);
}

/* Walking a vector, and summing over it in a fixed order.
 *
 * A kernel that sums leaves one part for each work-group. The kernel that needs the total adds the parts up in every
 * one of its own work-groups, which spares a launch and needs no atomics.
 */
#include "scalar.cl"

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

/* w^H y and y^H y */
struct sums {
    scalar dot;
    real square;
};

#define NO_SUMS ((struct sums){ZERO, 0})
#define SUMS(name) global const struct sums *restrict name##_parts, int name##_count
#define TOTAL(name, exchange) total_of(name##_parts, name##_count, exchange)

INLINE struct sums add_sums(struct sums a, struct sums b)
{
    return (struct sums){a.dot + b.dot, a.square + b.square};
}

INLINE struct sums add_terms(struct sums sums, scalar w, scalar y)
{
    return (struct sums){multiply_add(conjugate(w), y, sums.dot), sums.square + square(y)};
}

#define FAN (TEAM < 16 ? TEAM : 16)

struct exchange {
    struct sums own[TEAM], fan[FAN];
};

/* Leaves the team's sum spread over exchange->fan. */
INLINE void sum_to_fan(struct sums own, local struct exchange *exchange)
{
    int lane = get_local_id(0);

    exchange->own[lane] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < FAN) {
        UNROLLED (k, 1, TEAM / FAN)
            own = add_sums(own, exchange->own[k * FAN + lane]);
        exchange->fan[lane] = own;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
}

INLINE struct sums sum_of_fan(local const struct exchange *exchange)
{
    struct sums sum = exchange->fan[0];

    UNROLLED (k, 1, FAN)
        sum = add_sums(sum, exchange->fan[k]);
    return sum;
}

/* Every work-item gets the same bits. */
INLINE struct sums team_sum(struct sums own, local struct exchange *exchange)
{
    sum_to_fan(own, exchange);
    return sum_of_fan(exchange);
}

INLINE struct sums total_of(global const struct sums *parts, int count, local struct exchange *exchange)
{
    struct sums own = NO_SUMS;

    for (int k = get_local_id(0); k < count; k += TEAM)
        own = add_sums(own, parts[k]);
    return team_sum(own, exchange);
}

INLINE void leave_part(struct sums own, global struct sums *parts, local struct exchange *exchange)
{
    sum_to_fan(own, exchange);
    if (parts && get_local_id(0) == 0)
        parts[get_group_id(0)] = sum_of_fan(exchange);
}

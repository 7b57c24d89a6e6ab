/* A team that is a whole work-group of LANES, with its store in local memory (IN_LOCAL) or in global scratch. */
#include "common/lanes.cl"
#include "common/least.cl"

#if IN_LOCAL
#define STORED local
typedef short slot_number;
typedef uint storage_index;
#else
#define STORED global
typedef int slot_number;
typedef size_t storage_index;
#endif

#define IS_ONE_WARP (WARP_REDUCES && LANES == 32)

enum { TERMS = WARP_REDUCES ? LANES / 32 : LANES };

/* In local memory wherever the store is. */
struct exchange {
    long terms[TERMS];
    int indices[TERMS];
    scalar along; /* this and the next: see subtract_basis */
    real taken;
    struct least least;
    int columns, candidates; /* how many keys each table has */
};

struct team {
    local struct exchange *exchange;
    int round;
};

INLINE int least_of(struct team *team, int own)
{
#if IS_ONE_WARP
    own = warp_least(own);
#elif LANES > 1
    own = team_least(own, &team->exchange->least, team->round++).x;
    synchronise();
#endif
    return own;
}

/* The least key that the team gives, and among its holders the least index. */
INLINE int least_with_index(struct team *team, long *key, int index)
{
#if WARP_REDUCES
    int own_high = *key >> 32, own_low = as_int((uint)*key ^ 0x80000000U);
    int high = warp_least(own_high), low = warp_least(high == own_high ? own_low : INT_MAX);

    *key = upsample(high, as_uint(low) ^ 0x80000000U);
    index = warp_least(high == own_high && low == own_low ? index : INT_MAX);
#endif
#if LANES > 1 && !IS_ONE_WARP
    if (LANE % (LANES / TERMS) == 0) {
        team->exchange->terms[LANE / (LANES / TERMS)] = *key;
        team->exchange->indices[LANE / (LANES / TERMS)] = index;
    }
    synchronise();
    for (int k = 0; k < TERMS; k++) {
        long other = team->exchange->terms[k];

        index = other < *key   ? team->exchange->indices[k]
                : other > *key ? index
                               : min(index, team->exchange->indices[k]);
        *key = min(*key, other);
    }
    synchronise();
#endif
    return index;
}

/* Tables list their keys in the order that atomics give. Sums over them are taken in fixed point, where that order
 * cannot show in the result. No term is negative. */
INLINE long total_of(struct team *team, long own)
{
#if WARP_REDUCES
    long high = warp_add(own >> 52), rest = ((long)warp_add(own >> 26 & 0x3ffffff) << 26) + warp_add(own & 0x3ffffff);

    own = high < 2048 ? add_sat(high << 52, rest) : LONG_MAX;
#endif
#if LANES > 1 && !IS_ONE_WARP
    if (LANE % (LANES / TERMS) == 0)
        team->exchange->terms[LANE / (LANES / TERMS)] = own;
    synchronise();
    own = 0;
    for (int k = 0; k < TERMS; k++)
        own = add_sat(own, team->exchange->terms[k]);
    synchronise();
#endif
    return own;
}

INLINE int take_number(local int *counter)
{
    return LANES > 1 ? atomic_inc(counter) : (*counter)++;
}

INLINE void set_bit(STORED uint *words, int k)
{
    if (LANES > 1)
        atomic_or(&words[k >> 5], 1U << (k & 31));
    else
        words[k >> 5] |= 1U << (k & 31);
}

/* Hash tables of indices, with linear probing. */

enum { EMPTY = -1 };

INLINE int table_insert(STORED int *keys, int slots, int key, bool *is_new)
{
    for (int slot = first_slot(key, slots);; slot = slot + 1 < slots ? slot + 1 : 0) {
        int seen = LANES > 1 ? atomic_cmpxchg(&keys[slot], EMPTY, key) : keys[slot];

        *is_new = seen == EMPTY;
        if (LANES == 1 && *is_new)
            keys[slot] = key;
        if (*is_new || seen == key)
            return slot;
    }
}

/* -1 if the key is not there. */
INLINE int table_find(STORED const int *keys, int slots, int key)
{
    for (int slot = first_slot(key, slots);; slot = slot + 1 < slots ? slot + 1 : 0) {
        int seen = keys[slot];

        if (seen == key || seen == EMPTY)
            return seen == key ? slot : -1;
    }
}

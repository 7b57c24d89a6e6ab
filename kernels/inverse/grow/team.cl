/* A team that is a whole work-group of LANES, with its store in local memory (IN_LOCAL) or in global scratch. */
#include "common/lanes.cl"
#include "common/least.cl"

#if IN_LOCAL
#define STORED local
typedef ushort slot_number;
typedef uint storage_index;
#else
#define STORED global
typedef int slot_number;
typedef size_t storage_index;
#endif

#define IS_ONE_WARP (WARP_REDUCES && LANES == 32)

/* In local memory wherever the store is. */
struct exchange {
    long terms[IS_ONE_WARP ? 1 : LANES];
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

/* Tables list their keys in the order that atomics give. Sums over them are taken in fixed point, where that order
 * cannot show in the result. No term is negative. */
INLINE long total_of(struct team *team, long own)
{
#if IS_ONE_WARP
    long high = warp_add(own >> 52), rest = ((long)warp_add(own >> 26 & 0x3ffffff) << 26) + warp_add(own & 0x3ffffff);

    own = high < 2048 ? add_sat(high << 52, rest) : LONG_MAX;
#elif LANES > 1
    team->exchange->terms[LANE] = own;
    synchronise();
    own = 0;
    for (int lane = 0; lane < LANES; lane++)
        own = add_sat(own, team->exchange->terms[lane]);
    synchronise();
#endif
    return own;
}

INLINE int take_number(local int *counter)
{
    return LANES > 1 ? atomic_inc(counter) : (*counter)++;
}

/* Hash tables of indices, with linear probing. */

enum { EMPTY = -1 };

INLINE int table_insert(STORED int *keys, int slots, int key, bool *is_new)
{
    for (int slot = first_slot(key, slots);; slot = (slot + 1) & (slots - 1)) {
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
    for (int slot = first_slot(key, slots);; slot = (slot + 1) & (slots - 1)) {
        int seen = keys[slot];

        if (seen == key || seen == EMPTY)
            return seen == key ? slot : -1;
    }
}

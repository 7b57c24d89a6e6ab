/* Aggregates of nodes.
 *
 * Computes  the graph of the strong couplings between nodes; a distance-2 independent set of it (Bell, Dalton and
 *           Olson); and for each node the aggregate that it joins
 * Mapping   a work-item a node, which is `block` rows
 * Limits    block <= MOST_MODES
 * Twin      tests/multilevel/test_coarsening_kernels.c
 */
#include "common/emit.cl"
#include "multilevel/roles.cl"

/* A node that is still free has a key between these. */
#define ROOT UINT_MAX
#define COVERED 0U

KERNEL assign_node_roles(int nodes, int block, global const char *restrict role, global char *restrict node_role)
{
    size_t node = get_global_id(0);
    int own = LEFT_OUT;

    if (node >= nodes)
        return;
    for (size_t i = node * block; i < (node + 1) * block; i++)
        own = own == HUB || role[i] == LEFT_OUT ? own : role[i];
    node_role[node] = own;
}

/* A merge of a node's rows. */
struct walk {
    int place[MOST_MODES];
};

INLINE void start_walk(struct walk *walk, global const int *restrict start, int block)
{
    for (int r = 0; r < block; r++)
        walk->place[r] = start[r];
}

/* The next node that the rows from `top` meet, or NO_COLUMN. Its weight is the sum of |a_ij|^2 / |a_ii a_jj|. */
INLINE int next_node(struct walk *walk, MATRIX(a), global const scalar *restrict inverse, int top, int block,
                     real *weight)
{
    int least = NO_COLUMN;

    for (int r = 0; r < block; r++)
        if (walk->place[r] < a_start[top + r + 1])
            least = min(least, a_column[walk->place[r]]);
    if (least == NO_COLUMN)
        return NO_COLUMN;
    int past = (least / block + 1) * block;

    *weight = 0;
    for (int r = 0; r < block; r++) {
        int p = walk->place[r];

        for (; p < a_start[top + r + 1] && a_column[p] < past; p++)
            *weight +=
                size_of(multiply(a_value[p], inverse[top + r])) * size_of(multiply(a_value[p], inverse[a_column[p]]));
        walk->place[r] = p;
    }
    return least / block;
}

/* Runs twice, as in emit.cl. A row holds its own node, unless that is left out, and its strong ordinary neighbours. */
KERNEL link_nodes(int nodes, int block, real threshold, MATRIX(a), ROLES, global int *g_start, global int *g_column,
                  global float *g_weight)
{
    size_t node = get_global_id(0);
    struct walk walk;
    real weight, largest = 0;

    if (node >= nodes)
        return;
    int place = first_place(g_start, g_column, node), top = node * block, other;

    if (role[node] == HUB) {
        if (g_column)
            g_weight[place] = 0;
        emit(g_column, &place, node);
    }
    if (role[node] == ORDINARY) {
        start_walk(&walk, a_start + top, block);
        while (threshold > 0 && (other = next_node(&walk, PASS(a), inverse, top, block, &weight)) != NO_COLUMN)
            largest = other != node && role[other] == ORDINARY ? fmax(largest, weight) : largest;
        start_walk(&walk, a_start + top, block);
        while ((other = next_node(&walk, PASS(a), inverse, top, block, &weight)) != NO_COLUMN)
            if (other == node || (role[other] == ORDINARY && weight > threshold * threshold * largest)) {
                if (g_column)
                    g_weight[place] = weight;
                emit(g_column, &place, other);
            }
    }
    if (!g_column)
        g_start[node] = place;
}

/* A node with no neighbour joins no aggregate, unless it is a hub. */
KERNEL draw_keys(int nodes, global const int *restrict g_start, global const char *restrict role,
                 global uint *restrict key, global uint *restrict nearby)
{
    size_t node = get_global_id(0);

    if (node >= nodes)
        return;
    key[node] = role[node] == HUB ? ROOT : g_start[node + 1] - g_start[node] > 1 ? scramble(node) + 1 : COVERED;
    nearby[node] = COVERED;
}

INLINE uint largest_around(PATTERN(g), global const uint *restrict key, int node)
{
    uint largest = COVERED;

    EACH_IN_ROW (p, g_start, node, 0, 1)
        largest = max(largest, key[g_column[p]]);
    return largest;
}

KERNEL spread_keys(int nodes, PATTERN(g), global const uint *restrict key, global uint *nearby)
{
    size_t node = get_global_id(0);

    if (node < nodes && nearby[node] != ROOT)
        nearby[node] = largest_around(PASS_PATTERN(g), key, node);
}

KERNEL choose_roots(int nodes, int round, PATTERN(g), global const uint *restrict nearby, global uint *key,
                    global int *last_open_round)
{
    size_t node = get_global_id(0);

    if (node >= nodes || key[node] == ROOT || key[node] == COVERED)
        return;
    uint largest = largest_around(PASS_PATTERN(g), nearby, node);

    if (largest == ROOT)
        key[node] = COVERED;
    else if (largest == key[node])
        key[node] = ROOT;
    else
        *last_open_round = round;
}

KERNEL mark_roots(int nodes, global const uint *restrict key, global int *restrict number)
{
    size_t node = get_global_id(0);

    if (node < nodes)
        number[node] = key[node] == ROOT;
}

/* `from` is the aggregate of each node or -1; on the first run, the count of the roots before it. */
INLINE int aggregate_of(global const int *restrict from, int is_first, int node)
{
    return !is_first || from[node + 1] > from[node] ? from[node] : -1;
}

/* A node that has no aggregate takes that of its strongest neighbour that has one. */
KERNEL join_neighbours(int nodes, int is_first, PATTERN(g), global const float *restrict g_weight,
                       global const int *restrict from, global int *restrict to)
{
    size_t node = get_global_id(0);

    if (node >= nodes)
        return;
    int joined = aggregate_of(from, is_first, node);
    float strongest = -1;

    if (joined < 0)
        EACH_IN_ROW (p, g_start, node, 0, 1) {
            int other = aggregate_of(from, is_first, g_column[p]);

            if (other >= 0 && g_weight[p] > strongest) {
                strongest = g_weight[p];
                joined = other;
            }
        }
    to[node] = joined;
}

/* Runs twice, as in emit.cl: the pattern of nodes by aggregates. */
KERNEL list_aggregates(int nodes, global const int *restrict aggregate, global int *start, global int *column)
{
    size_t node = get_global_id(0);

    if (node >= nodes)
        return;
    if (!column)
        start[node] = aggregate[node] >= 0;
    else if (aggregate[node] >= 0)
        column[start[node]] = aggregate[node];
}

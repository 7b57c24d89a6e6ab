/* Aggregates of nodes.
 *
 * Computes  the graph of the strong couplings between nodes; a distance-2 independent set of it (Bell, Dalton and
 *           Olson); and for each node the aggregate that it joins
 * Mapping   a work-item a node, which is `block` rows; for the weights of entries, 2^shift work-items a row
 * Twin      tests/multilevel/test_coarsening_kernels.c
 */
#include "common/emit.cl"
#include "common/long_rows.cl"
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

/* |a_ij|^2 / |a_ii a_jj| */
INLINE float weight_of(scalar entry, scalar row_inverse, scalar column_inverse)
{
    return fmin(size_of(multiply(entry, row_inverse)) * size_of(multiply(entry, column_inverse)), (real)(1 / FAINTEST));
}

KERNEL weigh_entries(int rows, int shift, MATRIX(a), global const scalar *restrict inverse,
                     global float *restrict weight)
{
    long i = lanes_row(shift);

    if (is_short_row(a_start, rows, i))
        LANES_EACH (p, a_start, i, shift)
            weight[p] = weight_of(a_value[p], inverse[i], inverse[a_column[p]]);
    EACH_LONG_ROW (row, a_start, rows, shift)
        GROUP_EACH (p, a_start, row)
            weight[p] = weight_of(a_value[p], inverse[row], inverse[a_column[p]]);
}

/* The starts of A's rows taken `block` at a time, and the matrix N that sums the columns of each node. */
KERNEL group_by_nodes(int rows, int block, global const int *restrict a_start, global int *restrict grouped_start,
                      global int *restrict n_start, global int *restrict n_column, global float *restrict n_value)
{
    size_t i = get_global_id(0);

    if (i > rows)
        return;
    size_t node = i / block;

    if (node * block == i)
        grouped_start[node] = a_start[i];
    n_start[i] = i;
    if (i < rows) {
        n_column[i] = node;
        n_value[i] = 1;
    }
}

/* Runs twice, as in emit.cl. A row holds its own node, unless that is left out, and its strong ordinary neighbours. */
KERNEL link_nodes(int nodes, real threshold, PATTERN(w), global const float *restrict w_value,
                  global const char *restrict role, global int *g_start, global int *g_column, global float *g_weight)
{
    size_t node = get_global_id(0);
    float largest = 0;

    if (node >= nodes)
        return;
    int place = first_place(g_start, g_column, node);

    if (role[node] == HUB) {
        if (g_column)
            g_weight[place] = 0;
        emit(g_column, &place, node);
    }
    if (role[node] == ORDINARY) {
        if (threshold > 0)
            EACH_IN_ROW (p, w_start, node, 0, 1)
                largest = fmax(largest, w_column[p] != node && role[w_column[p]] == ORDINARY ? w_value[p] : 0);
        EACH_IN_ROW (p, w_start, node, 0, 1) {
            int other = w_column[p];

            if (other == node || (role[other] == ORDINARY && w_value[p] > threshold * threshold * largest)) {
                if (g_column)
                    g_weight[place] = w_value[p];
                emit(g_column, &place, other);
            }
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
    else if (last_open_round)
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

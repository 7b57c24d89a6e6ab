#include "multilevel/aggregate.h"

#include "linalg/scan.h"
#include "linalg/spgemm.h"
#include "multilevel/coarsen.h"

/* Between single unknowns, a coupling is strong from this part of the row's largest. Between blocks all are. */
static const double strong_from = 0.25;

/* The sum of the weights of the entries between each two nodes. */
static clspai_status weigh_nodes(struct program *program, const struct device_csr *a, const struct roles *roles,
                                 int block, struct workspace *workspace, struct device_csr *out)
{
    struct device *device = program->device;
    int shift = device_csr_writer_shift(a);
    struct device_csr weights = {0}, sum = {0};
    clspai_status status;

    TRY(device_csr_like(a, CLSPAI_FLOAT, &weights));
    TRY(LAUNCH(program, "weigh_entries", (int64_t)a->rows << shift, INT(a->rows), INT(shift), MATRIX(a),
               BUFFER(roles->inverse), BUFFER(weights.value)));
    if (block == 1) {
        *out = device_csr_share(&weights);
        goto done;
    }
    /* A node's rows, taken as one, repeat their columns. A left factor may. */
    buffer_release(weights.start);
    weights.start = NULL;
    weights.rows /= block;
    TRY(buffer_create(device, ((size_t)weights.rows + 1) * sizeof(int32_t), &weights.start));
    TRY(device_csr_create(device, a->rows, weights.rows, a->rows, CLSPAI_FLOAT, &sum));
    TRY(LAUNCH(program, "group_by_nodes", (int64_t)a->rows + 1, INT(a->rows), INT(block), BUFFER(a->start),
               BUFFER(weights.start), MATRIX(&sum)));
    TRY(spgemm_once((struct factors){.a = &weights, .b = &sum}, CLSPAI_FLOAT, INT32_MAX, workspace, out));
done:
    device_csr_free(&weights);
    device_csr_free(&sum);
    return status;
}

static clspai_status link_nodes(struct program *program, const struct device_csr *weights, struct buffer *role,
                                double threshold, struct device_csr *graph)
{
    clspai_status status;

    TRY(device_csr_begin(program->device, weights->rows, weights->rows, CLSPAI_FLOAT, graph));
    for (int run = 0; run < 2; run++) {
        if (run == 1)
            TRY(device_csr_allot(graph, true, NULL));
        TRY(LAUNCH(program, "link_nodes", graph->rows, INT(graph->rows), REAL(threshold), MATRIX(weights), BUFFER(role),
                   MATRIX(graph)));
    }
done:
    return status;
}

/* Leaves in `number` the roots before each node. */
static clspai_status choose_roots(struct program *program, const struct device_csr *graph, struct buffer *role,
                                  struct buffer *number, int32_t *count)
{
    int32_t nodes = graph->rows;
    struct buffer *key = NULL, *last_open = NULL, *nearby = number;
    struct scan_totals roots;
    bool has_ended = false;
    clspai_status status;

    TRY(buffer_create(program->device, (size_t)nodes * sizeof(int32_t), &key));
    TRY(buffer_create(program->device, sizeof(int32_t), &last_open));
    TRY(buffer_zero(last_open, 0, sizeof(int32_t)));
    TRY(LAUNCH(program, "draw_keys", nodes, INT(nodes), BUFFER(graph->start), BUFFER(role), BUFFER(key),
               BUFFER(nearby)));
    for (int32_t round = 1; !has_ended; round++) {
        TRY(LAUNCH(program, "spread_keys", nodes, INT(nodes), PATTERN(graph), BUFFER(key), BUFFER(nearby)));
        TRY(LAUNCH(program, "choose_roots", nodes, INT(nodes), INT(round), PATTERN(graph), BUFFER(nearby), BUFFER(key),
                   BUFFER(round_is_read(round) ? last_open : NULL)));
        TRY(rounds_have_ended(last_open, round, &has_ended));
    }
    TRY(LAUNCH(program, "mark_roots", nodes, INT(nodes), BUFFER(key), BUFFER(number)));
    TRY(scan_in_place(number, nodes, &roots));
    *count = (int32_t)roots.sum;
done:
    buffer_release(key);
    buffer_release(last_open);
    return status;
}

clspai_status aggregates_find(const struct device_csr *a, const struct roles *roles, int block,
                              struct workspace *workspace, struct aggregates *out)
{
    struct device *device = a->start->device;
    struct device_csr weights = {0};
    struct buffer *role = NULL, *joined[2] = {NULL, NULL};
    struct program *program;
    int32_t nodes = a->rows / block, count;
    clspai_status status;

    TRY(program_find(device, "multilevel/aggregate.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_create(device, (size_t)nodes, &role));
    for (int k = 0; k < 2; k++)
        TRY(buffer_create(device, ((size_t)nodes + 1) * sizeof(int32_t), &joined[k]));
    TRY(LAUNCH(program, "assign_node_roles", nodes, INT(nodes), INT(block), BUFFER(roles->role), BUFFER(role)));
    TRY(weigh_nodes(program, a, roles, block, workspace, &weights));
    TRY(link_nodes(program, &weights, role, block == 1 ? strong_from : 0, &out->graph));
    TRY(choose_roots(program, &out->graph, role, joined[0], &count));
    /* Every node is within two steps of a root. */
    for (int k = 0; k < 2; k++)
        TRY(LAUNCH(program, "join_neighbours", nodes, INT(nodes), INT(k == 0), MATRIX(&out->graph), BUFFER(joined[k]),
                   BUFFER(joined[!k])));
    TRY(device_csr_begin(device, nodes, count, CLSPAI_FLOAT, &out->of_node));
    for (int run = 0; run < 2; run++) {
        if (run == 1)
            TRY(device_csr_allot(&out->of_node, false, NULL));
        TRY(LAUNCH(program, "list_aggregates", nodes, INT(nodes), BUFFER(joined[0]), PATTERN(&out->of_node)));
    }
done:
    device_csr_free(&weights);
    buffer_release(role);
    buffer_release(joined[0]);
    buffer_release(joined[1]);
    return status;
}

void aggregates_free(struct aggregates *aggregates)
{
    device_csr_free(&aggregates->graph);
    device_csr_free(&aggregates->of_node);
}

#include "multilevel/aggregate.h"

#include "base/knob.h"
#include "linalg/scan.h"
#include "multilevel/coarsen.h"

/* Between single unknowns, a coupling is strong from this part of the row's largest. Between blocks all are. */
static const double strong_from = 0.25;

static clspai_status link_nodes(struct program *program, const struct device_csr *a, const struct roles *of_nodes,
                                int block, struct device_csr *graph)
{
    int32_t nodes = a->rows / block;
    clspai_status status;

    TRY(device_csr_begin(program->device, nodes, nodes, CLSPAI_FLOAT, graph));
    for (int run = 0; run < 2; run++) {
        if (run == 1)
            TRY(device_csr_allot(graph, true, NULL));
        TRY(LAUNCH(program, "link_nodes", nodes, INT(nodes), INT(block),
                   REAL(block == 1 ? knob("ATHETA", strong_from) : knob("BTHETA", 0)), MATRIX(a), ROLES(of_nodes),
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
                   BUFFER(last_open)));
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

clspai_status aggregates_find(const struct device_csr *a, const struct roles *roles, int block, struct aggregates *out)
{
    struct device *device = a->start->device;
    struct roles of_nodes = {roles->inverse, NULL};
    struct buffer *joined[2] = {NULL, NULL};
    struct program *program;
    int32_t nodes = a->rows / block, count;
    clspai_status status;

    TRY(program_find(device, "multilevel/aggregate.cl", a->scalar, &program, NO_DEFINES));
    TRY(buffer_create(device, (size_t)nodes, &of_nodes.role));
    for (int k = 0; k < 2; k++)
        TRY(buffer_create(device, ((size_t)nodes + 1) * sizeof(int32_t), &joined[k]));
    TRY(LAUNCH(program, "assign_node_roles", nodes, INT(nodes), INT(block), BUFFER(roles->role),
               BUFFER(of_nodes.role)));
    TRY(link_nodes(program, a, &of_nodes, block, &out->graph));
    TRY(choose_roots(program, &out->graph, of_nodes.role, joined[0], &count));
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
    buffer_release(of_nodes.role);
    buffer_release(joined[0]);
    buffer_release(joined[1]);
    return status;
}

void aggregates_free(struct aggregates *aggregates)
{
    device_csr_free(&aggregates->graph);
    device_csr_free(&aggregates->of_node);
}

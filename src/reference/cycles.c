/* The square of the norm of a product is the trace of four sparse factors, and so a sum over the cycles of four edges
 * in their graph. Chiba and Nishizeki (1985) find each cycle from its node of highest degree. An edge then costs the
 * lesser of its two degrees, so no hub is walked for the sake of an ordinary row. */
#include "reference/cycles.h"

#include "base/memory.h"
#include "reference/product.h"
#include "reference/workers.h"

#include <string.h>

/* The rows of the product are formed unless they cost this many times what rows of equal length would. */
enum { UNEVEN = 12 };

/* The trace and the terms of the identity cancel. What is left must be this share of the terms' size. */
static const double least_left = 1e-6;

/* The cycles that have their highest node at one corner: two paths of two edges lead from there to the opposite corner.
 * By symmetry, they may stand for those of several `corners`. */
struct halves {
    const struct csr *forward[2], *backward[2];
    int corners;
};

struct cycles {
    struct halves halves[3];
    int64_t *degree;
    double *share; /* of the trace, by highest node */
};

static bool is_below(const struct cycles *cycles, int32_t u, int32_t v)
{
    return cycles->degree[u] < cycles->degree[v] || (cycles->degree[u] == cycles->degree[v] && u < v);
}

/* Row v of the product of the two, through the nodes below v. */
static void sum_paths(const struct cycles *cycles, const struct csr *const path[2], int32_t v, struct sum *sum)
{
    sum_clear(sum);
    for (int32_t p = path[0]->start[v]; p < path[0]->start[v + 1]; p++)
        if (is_below(cycles, path[0]->column[p], v))
            sum_add_row(sum, csr_value(path[0], (size_t)p), path[1], path[0]->column[p]);
}

/* A cycle that has v at several corners is found from each, and so counts for a share. These are the two paths to w, of
 * which `stays` begin with the loop at v. */
static double term(const struct cycles *cycles, int32_t v, int32_t w, int stays, double complex one,
                   double complex other)
{
    return w == v || is_below(cycles, w, v) ? creal(one * conj(other)) / (1 + stays + (w == v)) : 0;
}

static double complex value_in(const struct sum *sum, int32_t column)
{
    return sum_find(sum, column) < 0 ? 0 : sum->value[sum_find(sum, column)];
}

static double sum_halves(struct worker *worker, const struct cycles *cycles, const struct halves *halves, int32_t v)
{
    const struct csr *ahead = halves->forward[1], *behind = halves->backward[1];
    double complex forward_loop = csr_at(halves->forward[0], v, v), backward_loop = csr_at(halves->backward[0], v, v);
    struct sum *forward = &worker->first, *backward = &worker->second;
    double total = 0;

    sum_paths(cycles, halves->forward, v, forward);
    sum_paths(cycles, halves->backward, v, backward);
    for (int32_t k = 0; k < forward->count; k++)
        total += term(cycles, v, forward->column[k], 0, forward->value[k], value_in(backward, forward->column[k]));
    for (int32_t p = ahead->start[v]; p < ahead->start[v + 1]; p++) {
        int32_t w = ahead->column[p];
        double complex path = forward_loop * csr_value(ahead, (size_t)p);

        total += term(cycles, v, w, 1, path, value_in(backward, w)) +
                 term(cycles, v, w, 2, path, backward_loop * csr_at(behind, v, w));
    }
    for (int32_t p = behind->start[v]; p < behind->start[v + 1]; p++)
        total += term(cycles, v, behind->column[p], 1, value_in(forward, behind->column[p]),
                      backward_loop * csr_value(behind, (size_t)p));
    return halves->corners * total;
}

static clspai_status sum_cycles(struct worker *worker, void *data, int32_t v)
{
    const struct cycles *cycles = data;

    for (int k = 0; k < COUNT(cycles->halves) && cycles->halves[k].corners; k++)
        cycles->share[v] += sum_halves(worker, cycles, &cycles->halves[k], v);
    return CLSPAI_OK;
}

static clspai_status trace_of_four(struct log *log, struct cycles *cycles, double *out)
{
    int32_t n = cycles->halves[0].forward[0]->rows;
    long double trace = 0;
    clspai_status status;

    TRY(allocate(log, &cycles->degree, n));
    TRY(allocate(log, &cycles->share, n));
    for (int k = 0; k < COUNT(cycles->halves) && cycles->halves[k].corners; k++)
        for (int32_t v = 0; v < n; v++)
            cycles->degree[v] += (int64_t)csr_row_length(cycles->halves[k].forward[1], v) +
                                 csr_row_length(cycles->halves[k].backward[1], v);
    TRY(workers_run(log, n, n, sum_cycles, cycles));
    for (int32_t v = 0; v < n; v++)
        trace += cycles->share[v];
    *out = (double)trace;
done:
    free(cycles->degree);
    free(cycles->share);
    return status;
}

static bool is_same(const struct csr *a, const struct csr *b)
{
    size_t entries = (size_t)csr_entries(a);

    return memcmp(a->start, b->start, ((size_t)a->rows + 1) * sizeof *a->start) == 0 &&
           memcmp(a->column, b->column, entries * sizeof *a->column) == 0 &&
           memcmp(a->value, b->value, csr_parts(a) * entries * sizeof *a->value) == 0;
}

static double trace_of_two(const struct csr *a, const struct csr *b)
{
    long double trace = 0;

    for (int32_t i = 0; i < a->rows; i++)
        for (int32_t p = a->start[i]; p < a->start[i + 1]; p++)
            trace += creal(csr_value(a, (size_t)p) * csr_at(b, a->column[p], i));
    return (double)trace;
}

/* How large the terms of the traces are, which rounding is relative to. */
static double size_of_terms(const struct csr *x, const struct csr *l_adjoint, bool is_factor, double *row_size)
{
    double size = 0;

    for (int32_t j = 0; j < x->rows; j++) {
        double scale = is_factor ? sqrt(magnitude(csr_at(x, j, j))) : norm_of_entries(x, x->start[j], x->start[j + 1]);

        for (int32_t p = l_adjoint->start[j]; p < l_adjoint->start[j + 1]; p++)
            row_size[l_adjoint->column[p]] += pow(magnitude(csr_value(l_adjoint, (size_t)p)) * scale, 2);
    }
    for (int32_t i = 0; i < x->rows; i++)
        size += 1 + (is_factor ? row_size[i] * row_size[i] : row_size[i]);
    return size;
}

/* uses[j] is the length of column j of L. For a factor, the cycles need L^H L, which must be worth forming. */
static bool has_hubs(const struct csr *l, const struct csr *x, bool is_factor, const double *uses)
{
    double even =
        (double)csr_entries(l) * csr_entries(x) / x->rows * (is_factor ? (double)csr_entries(l) / l->rows : 1);
    double cost = 0, gram = 0;

    for (int32_t j = 0; j < x->rows; j++) {
        for (int32_t p = x->start[j]; p < x->start[j + 1]; p++)
            cost += uses[j] * (is_factor ? uses[x->column[p]] : 1);
        gram += is_factor ? pow(csr_row_length(l, j), 2) : 0;
    }
    return cost > UNEVEN * MAX(even, gram) && gram < INT32_MAX / 4;
}

clspai_status residual_by_cycles(struct log *log, const struct csr *l, const struct csr *x, bool is_factor,
                                 double identity, double *out)
{
    struct csr l_adjoint = {0}, x_adjoint = {0}, m = {0};
    struct cycles cycles;
    double *by_row = NULL, squared;
    clspai_status status;

    *out = NAN;
    TRY(allocate(log, &by_row, x->rows));
    for (int32_t p = 0; p < csr_entries(l); p++)
        by_row[l->column[p]]++;
    if (!has_hubs(l, x, is_factor, by_row))
        goto done;
    TRY(adjoint_of(log, l, &l_adjoint));
    TRY(adjoint_of(log, x, &x_adjoint));
    if (is_factor) {
        /* The trace of X M X^H M, where M = L^H L. */
        int other = is_same(x, &x_adjoint) ? 0 : 2;

        TRY(spgemm_reference(log, &l_adjoint, l, false, &m));
        cycles =
            (struct cycles){.halves = {{{x, &m}, {&m, x}, 4 - other}, {{&x_adjoint, &m}, {&m, &x_adjoint}, other}}};
    } else {
        /* The trace of L X X^H L^H. */
        cycles = (struct cycles){.halves = {{{l, x}, {l, x}, 1},
                                            {{x, &x_adjoint}, {&l_adjoint, l}, 2},
                                            {{&x_adjoint, &l_adjoint}, {&x_adjoint, &l_adjoint}, 1}}};
    }
    TRY(trace_of_four(log, &cycles, &squared));
    squared += x->rows - 2 * identity * trace_of_two(x, is_factor ? &m : l);
    memset(by_row, 0, (size_t)x->rows * sizeof *by_row);
    if (isfinite(squared) && squared > least_left * size_of_terms(x, &l_adjoint, is_factor, by_row))
        *out = sqrt(squared);
done:
    free(by_row);
    csr_free(&l_adjoint);
    csr_free(&x_adjoint);
    csr_free(&m);
    return status;
}

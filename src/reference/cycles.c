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

struct cycles {
    const struct csr *factor[4], *adjoint[4];
    int64_t *degree;
    double *share; /* of the trace, by highest node */
};

/* Whether node u, at that corner of a cycle, is below node v at corner `top`. */
static bool is_below(const struct cycles *cycles, int32_t u, int corner, int32_t v, int top)
{
    if (u == v)
        return corner % 4 > top;
    return cycles->degree[u] < cycles->degree[v] || (cycles->degree[u] == cycles->degree[v] && u < v);
}

/* Row v of first times second, through the nodes below v at that corner. */
static void sum_paths(const struct cycles *cycles, const struct csr *first, const struct csr *second, int corner,
                      int32_t v, int top, struct sum *sum)
{
    sum_clear(sum);
    for (int32_t p = first->start[v]; p < first->start[v + 1]; p++)
        if (is_below(cycles, first->column[p], corner, v, top))
            sum_add_row(sum, csr_value(first, (size_t)p), second, first->column[p]);
}

/* The two halves of a cycle lead from its top to the opposite corner. */
static clspai_status sum_cycles(struct worker *worker, void *data, int32_t v)
{
    const struct cycles *cycles = data;
    struct sum *forward = &worker->first, *backward = &worker->second;

    for (int top = 0; top < 4; top++) {
        sum_paths(cycles, cycles->factor[top], cycles->factor[(top + 1) % 4], top + 1, v, top, forward);
        sum_paths(cycles, cycles->adjoint[(top + 3) % 4], cycles->adjoint[(top + 2) % 4], top + 3, v, top, backward);
        for (int32_t k = 0; k < forward->count; k++) {
            int32_t w = forward->column[k], place = sum_find(backward, w);

            if (place >= 0 && is_below(cycles, w, top + 2, v, top))
                cycles->share[v] += creal(forward->value[k] * conj(backward->value[place]));
        }
    }
    return CLSPAI_OK;
}

static clspai_status trace_of_four(struct log *log, struct cycles *cycles, double *out)
{
    int32_t n = cycles->factor[0]->rows;
    long double trace = 0;
    clspai_status status;

    TRY(allocate(log, &cycles->degree, n));
    TRY(allocate(log, &cycles->share, n));
    for (int k = 0; k < 4; k++)
        for (int32_t v = 0; v < n; v++)
            cycles->degree[v] += csr_row_length(cycles->factor[k], v);
    TRY(workers_run(log, n, n, sum_cycles, cycles));
    for (int32_t v = 0; v < n; v++)
        trace += cycles->share[v];
    *out = (double)trace;
done:
    free(cycles->degree);
    free(cycles->share);
    return status;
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
        TRY(spgemm_reference(log, &l_adjoint, l, false, &m));
        TRY(trace_of_four(log, &(struct cycles){{x, &m, &x_adjoint, &m}, .adjoint = {&x_adjoint, &m, x, &m}},
                          &squared));
    } else {
        TRY(trace_of_four(log,
                          &(struct cycles){{l, x, &x_adjoint, &l_adjoint}, .adjoint = {&l_adjoint, &x_adjoint, x, l}},
                          &squared));
    }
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

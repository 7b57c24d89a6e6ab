/* The square of the norm of a product is the trace of four sparse factors, and so a sum over the cycles of four edges
 * in their graph. Chiba and Nishizeki (1985) find each cycle from its node of highest degree. An edge then costs the
 * lesser of its two degrees, so no hub is walked for the sake of an ordinary row. */
#include "reference/cycles.h"

#include "base/memory.h"
#include "reference/workers.h"

#include <string.h>

/* The rows of the product are formed unless they cost this many times what rows of equal length would. */
enum { UNEVEN = 12 };

/* Rows that are brought into the cache together. */
enum { FETCHED = 32 };

/* The trace and the terms of the identity cancel. What is left must be this share of the terms' size. */
static const double least_left = 1e-6;

/* A matrix, or with `then` the Gram matrix first first^H, which is never stored. */
struct factor {
    const struct csr *first, *then;
};

/* The cycles that have their highest node at one corner: two paths of two edges lead from there to the opposite corner.
 * By symmetry, they may stand for those of several `corners`. */
struct halves {
    const struct csr *forward_first;
    struct factor forward_second, backward_first;
    const struct csr *backward_second;
    int corners;
};

struct cycles {
    struct halves halves[3];
    const struct csr *x_adjoint;
    double identity;
    bool is_complex;
    uint8_t *height; /* the logarithm of a node's degree */
    double *share;   /* of the squared norm, by highest node */
};

/* Whether u is v, or below it. */
static bool is_within(const struct cycles *cycles, int32_t u, int32_t v)
{
    return cycles->height[u] < cycles->height[v] + (u <= v);
}

static double complex diagonal_of(struct factor factor, int32_t v)
{
    const struct csr *a = factor.first;

    return factor.then ? pow(norm_of_entries(a, a->start[v], a->start[v + 1]), 2) : csr_at(a, v, v);
}

/* Returns list[k], and now and then asks for the rows that follow. They lie all over, and so their reads overlap. */
static int32_t next_row(const struct csr *a, const int32_t *list, int32_t k, int32_t count)
{
    for (int32_t ahead = k; k % FETCHED == 0 && ahead < count && ahead - k < FETCHED; ahead++) {
        int32_t first = a->start[list[ahead]], last = a->start[list[ahead] + 1];

        __builtin_prefetch(a->column + first);
        __builtin_prefetch(a->column + last);
        __builtin_prefetch(a->value + csr_parts(a) * first);
        __builtin_prefetch(a->value + csr_parts(a) * last);
    }
    return list[k];
}

static void take_row(struct factor factor, int32_t v, struct sum *row)
{
    const struct csr *a = factor.first;

    sum_clear(row);
    if (!factor.then)
        sum_add_row(row, 1, a, v);
    for (int32_t p = a->start[v]; factor.then && p < a->start[v + 1]; p++)
        sum_add_row(row, csr_value(a, (size_t)p), factor.then, next_row(factor.then, a->column, p, csr_entries(a)));
}

/* a(u,:) dense^H. The imaginary parts of `dense` follow all the real ones, so real matrices use half the cache. */
static double complex row_times(const struct csr *a, int32_t u, const double *dense, bool is_complex)
{
    double complex dot = 0;
    double real = 0;

    for (int32_t p = a->start[u]; is_complex && p < a->start[u + 1]; p++)
        dot += csr_value(a, (size_t)p) * (dense[a->column[p]] - dense[(size_t)a->cols + a->column[p]] * I);
    for (int32_t p = a->start[u]; !is_complex && p < a->start[u + 1]; p++)
        real += a->value[p] * dense[a->column[p]];
    return dot + real;
}

/* Adds weight a(u,:) to `dense`, in the columns that are no higher than v. */
static void add_below(const struct cycles *cycles, int32_t v, double complex weight, const struct csr *a, int32_t u,
                      double *dense)
{
    for (int32_t p = a->start[u]; p < a->start[u + 1]; p++) {
        int32_t w = a->column[p];
        double is_in = is_within(cycles, w, v);

        if (cycles->is_complex) {
            double complex term = is_in * weight * csr_value(a, (size_t)p);

            dense[w] += creal(term);
            dense[(size_t)a->cols + w] += cimag(term);
        } else {
            dense[w] += is_in * creal(weight) * a->value[p];
        }
    }
}

static void clear_columns(const struct csr *a, int32_t u, double *dense, bool is_complex)
{
    for (int part = 0; part <= is_complex; part++, dense += a->cols)
        for (int32_t p = a->start[u]; p < a->start[u + 1]; p++)
            dense[a->column[p]] = 0;
}

/* The same as row_times, for a factor. */
static double complex factor_times(struct factor factor, int32_t u, const double *dense, bool is_complex)
{
    const struct csr *a = factor.first;
    double complex dot = 0;

    if (!factor.then)
        return row_times(a, u, dense, is_complex);
    for (int32_t p = a->start[u]; p < a->start[u + 1]; p++)
        dot += csr_value(a, (size_t)p) *
               row_times(factor.then,
                         next_row(factor.then, a->column + a->start[u], p - a->start[u], csr_row_length(a, u)), dense,
                         is_complex);
    return dot;
}

/* A cycle that has v at several corners is found from each, so their shares must add up to 1. A loop at v halves a
 * path. Where the opposite corner is v too, let F and B be the sums of such paths and f and b their two loops: the
 * share is then F B / 2 + (F b + f B) / 8.
 *
 * worker->first holds row v of backward_first. worker->second lends its values, which are zero before and after. */
static double sum_halves(struct worker *worker, const struct cycles *cycles, const struct halves *halves, int32_t v)
{
    const struct csr *ahead = halves->forward_first, *behind = halves->backward_second;
    const struct sum *row = &worker->first;
    double *backward = (double *)worker->second.value, *imaginary = backward + behind->cols;
    double complex closed, total;

    for (int32_t k = 0; k < row->count; k++)
        if (is_within(cycles, next_row(behind, row->column, k, row->count), v))
            add_below(cycles, v, row->value[k] * (row->column[k] == v ? 0.5 : 1), behind, row->column[k], backward);
    closed = backward[v] + imaginary[v] * I;
    total = csr_at(ahead, v, v) * diagonal_of(halves->forward_second, v) * conj(closed) / 8;
    closed = closed / 2 + diagonal_of(halves->backward_first, v) * csr_at(behind, v, v) / 8;
    backward[v] = creal(closed);
    imaginary[v] = cimag(closed);
    for (int32_t p = ahead->start[v]; p < ahead->start[v + 1]; p++)
        if (is_within(cycles, next_row(halves->forward_second.first, ahead->column, p, csr_entries(ahead)), v))
            total += csr_value(ahead, (size_t)p) * (ahead->column[p] == v ? 0.5 : 1) *
                     factor_times(halves->forward_second, ahead->column[p], backward, cycles->is_complex);
    for (int32_t k = 0; k < row->count; k++)
        if (is_within(cycles, row->column[k], v))
            clear_columns(behind, row->column[k], backward, cycles->is_complex);
    backward[v] = imaginary[v] = 0;
    return halves->corners * creal(total);
}

/* The first backward factor times X is the product whose trace the identity brings in. */
static clspai_status sum_cycles(struct worker *worker, void *data, int32_t v)
{
    const struct cycles *cycles = data;
    double share = 1;

    for (int k = 0; k < COUNT(cycles->halves) && cycles->halves[k].corners; k++) {
        take_row(cycles->halves[k].backward_first, v, &worker->first);
        if (k == 0)
            share -= 2 * cycles->identity * creal(sum_dot_row(&worker->first, cycles->x_adjoint, v));
        share += sum_halves(worker, cycles, &cycles->halves[k], v);
    }
    cycles->share[v] = share;
    return CLSPAI_OK;
}

/* The entries that the paths through v take their second step on. */
static double degree_of(const struct halves *halves, int32_t v)
{
    const struct csr *a = halves->forward_second.first, *then = halves->forward_second.then;
    double degree = (double)csr_row_length(a, v) + csr_row_length(halves->backward_second, v);

    for (int32_t p = a->start[v]; then && p < a->start[v + 1]; p++)
        degree += csr_row_length(then, a->column[p]);
    return degree;
}

static clspai_status squared_norm(struct log *log, struct cycles *cycles, double *out)
{
    int32_t n = cycles->x_adjoint->rows;
    long double squared = 0;
    clspai_status status;

    TRY(allocate(log, &cycles->height, n));
    TRY(allocate(log, &cycles->share, n));
    for (int32_t v = 0; v < n; v++) {
        double degree = 1;

        for (int k = 0; k < COUNT(cycles->halves) && cycles->halves[k].corners; k++)
            degree += degree_of(&cycles->halves[k], v);
        cycles->height[v] = (uint8_t)(3 * log2(degree));
    }
    TRY(workers_run(log, n, n, sum_cycles, cycles));
    for (int32_t v = 0; v < n; v++)
        squared += cycles->share[v];
    *out = (double)squared;
done:
    free(cycles->height);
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

/* uses[j] is the length of column j of L. For a factor, the cycles walk the rows of L^H L, which must be worth it. */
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
    return cost > UNEVEN * MAX(even, gram);
}

clspai_status residual_by_cycles(struct log *log, const struct csr *l, const struct csr *x, bool is_factor,
                                 double identity, double *out)
{
    struct csr l_adjoint = {0}, x_adjoint = {0};
    struct cycles cycles = {
        .x_adjoint = &x_adjoint, .identity = identity, .is_complex = l->is_complex || x->is_complex};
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
        struct factor m = {&l_adjoint, l};
        int other = is_same(x, &x_adjoint) ? 0 : 2;

        cycles.halves[0] = (struct halves){x, m, m, x, 4 - other};
        cycles.halves[1] = (struct halves){&x_adjoint, m, m, &x_adjoint, other};
    } else {
        /* The trace of L X X^H L^H. */
        cycles.halves[0] = (struct halves){l, {x, NULL}, {l, NULL}, x, 1};
        cycles.halves[1] = (struct halves){x, {&x_adjoint, NULL}, {&l_adjoint, NULL}, l, 2};
        cycles.halves[2] = (struct halves){&x_adjoint, {&l_adjoint, NULL}, {&x_adjoint, NULL}, &l_adjoint, 1};
    }
    TRY(squared_norm(log, &cycles, &squared));
    memset(by_row, 0, (size_t)x->rows * sizeof *by_row);
    if (isfinite(squared) && squared > least_left * size_of_terms(x, &l_adjoint, is_factor, by_row))
        *out = sqrt(squared);
done:
    free(by_row);
    csr_free(&l_adjoint);
    csr_free(&x_adjoint);
    return status;
}

#include "reference/galerkin.h"

#include "base/memory.h"
#include "reference/hermitian.h"
#include "reference/product.h"
#include "sparse/properties.h"

#include <stdio.h>

/* The error of a long sum, in units of its precision's roundoff times the magnitudes of its terms. */
enum { SUM_ERROR = 256 };

static double roundoff(bool is_single)
{
    return is_single ? FLT_EPSILON / 2 : DBL_EPSILON / 2;
}

static clspai_status magnitudes(struct log *log, const struct csr *a, struct csr *out)
{
    clspai_status status;

    TRY(csr_create(log, a->rows, a->cols, csr_entries(a), false, out));
    for (int32_t i = 0; i <= a->rows; i++)
        out->start[i] = a->start[i];
    for (int32_t p = 0; p < csr_entries(a); p++) {
        out->column[p] = a->column[p];
        out->value[p] = csr_magnitude(a, (size_t)p);
    }
done:
    return status;
}

/* Four times the device's bound, which it applies to rounded values. */
clspai_status formed_restart(struct log *log, struct formed *formed)
{
    clspai_status status;

    free(formed->noise);
    formed->is_coarse = false;
    TRY(allocate(log, &formed->noise, formed->a.rows));
    for (int32_t i = 0; i < formed->a.rows; i++)
        formed->noise[i] = (formed->is_single ? 1.6e-6 : 8e-14) * cabs(csr_at(&formed->a, i, i));
done:
    return status;
}

clspai_status formed_begin(struct log *log, const struct csr *a, bool is_single, struct formed *out)
{
    clspai_status status;

    *out = (struct formed){.is_single = is_single};
    TRY(csr_copy(log, a, &out->a));
    TRY(magnitudes(log, a, &out->size));
    TRY(formed_restart(log, out));
done:
    return status;
}

/* conj(R) A P. */
static clspai_status triple(struct log *log, const struct csr *r, const struct csr *a, const struct csr *p,
                            struct csr *out)
{
    struct csr ap = {0};
    clspai_status status;

    TRY(spgemm_reference(log, a, p, false, &ap));
    TRY(spgemm_reference(log, r, &ap, true, out));
done:
    csr_free(&ap);
    return status;
}

clspai_status formed_project(struct log *log, const struct csr *left, const struct formed *a, const struct csr *right,
                             struct formed *out)
{
    struct csr r = {0}, r_size = {0}, p_size = {0};
    clspai_status status;

    *out = (struct formed){.is_single = a->is_single, .is_coarse = left == right};
    TRY(csr_transpose(log, left, &r));
    TRY(magnitudes(log, &r, &r_size));
    TRY(magnitudes(log, right, &p_size));
    TRY(triple(log, &r, &a->a, right, &out->a));
    TRY(triple(log, &r_size, &a->size, &p_size, &out->size));
    TRY(allocate(log, &out->noise, r.rows));
    for (int32_t i = 0; i < r.rows; i++) {
        double sum = 0, largest = 0;

        for (int32_t p = r.start[i]; p < r.start[i + 1]; p++) {
            double size = fabs(creal(csr_value(&r, (size_t)p))) + fabs(cimag(csr_value(&r, (size_t)p)));

            sum += size * a->noise[r.column[p]];
            largest = fmax(largest, size);
        }
        out->noise[i] = sum * largest;
    }
done:
    csr_free(&r);
    csr_free(&r_size);
    csr_free(&p_size);
    return status;
}

void formed_free(struct formed *formed)
{
    csr_free(&formed->a);
    csr_free(&formed->size);
    free(formed->noise);
    *formed = (struct formed){0};
}

/* Entry (i, j), or that of the Hermitian part, in which an entry with no mirror image is zero. */
static double complex entry_of(const struct csr *a, int32_t i, int32_t j, bool symmetrises)
{
    if (!symmetrises)
        return csr_at(a, i, j);
    return csr_find(a, i, j) < 0 || csr_find(a, j, i) < 0 ? 0 : csr_at(a, i, j) / 2 + conj(csr_at(a, j, i)) / 2;
}

struct comparison {
    struct formed *formed;
    const struct csr *stored;
    bool is_single, symmetrises;
};

/* The error of an entry over its tolerance. */
static double judge_entry(const struct comparison *comparison, int32_t i, int32_t j)
{
    struct formed *formed = comparison->formed;
    double complex expected = entry_of(&formed->a, i, j, comparison->symmetrises);
    double complex found = csr_at(comparison->stored, i, j);
    double summing = SUM_ERROR * roundoff(formed->is_single), storing = 4 * roundoff(comparison->is_single);
    double tolerance = summing * creal(entry_of(&formed->size, i, j, comparison->symmetrises)) +
                       storing * cabs(expected) + (comparison->is_single ? FLT_MIN : DBL_MIN);
    int32_t diagonal = i == j && formed->is_coarse ? csr_find(&formed->a, i, i) : -1;

    if (diagonal >= 0 && cabs(expected) <= formed->noise[i] + tolerance && cabs(found - expected) > tolerance) {
        csr_set_value(&formed->a, (size_t)diagonal, found);
        formed->size.value[diagonal] += cabs(found) * (1 + storing / summing);
        return 0;
    }
    return cabs(found - expected) / tolerance;
}

static void note_row(struct reference_result *result, int32_t i, double ratio, const char *fault)
{
    ratio = isnan(ratio) ? INFINITY : ratio;
    result->rows++;
    result->failed += ratio > 1;
    result->passed = result->failed == 0;
    if (ratio <= result->worst)
        return;
    result->worst = ratio;
    result->worst_row = i;
    if (ratio > 1)
        snprintf(result->reason, sizeof result->reason, "row %d %s, by %.3g times the tolerance", i + 1, fault, ratio);
}

static double larger(double ratio, double other)
{
    return isnan(other) ? INFINITY : fmax(ratio, other);
}

struct reference_result formed_compare(struct formed *formed, const struct csr *stored, bool is_stored_single)
{
    struct comparison comparison = {formed, stored, is_stored_single,
                                    formed->is_coarse && csr_is_symmetric(stored, true)};
    struct reference_result result = {.passed = true};

    for (int32_t i = 0; i < stored->rows; i++) {
        double ratio = 0;

        for (int32_t p = formed->a.start[i]; p < formed->a.start[i + 1]; p++)
            ratio = larger(ratio, judge_entry(&comparison, i, formed->a.column[p]));
        for (int32_t p = stored->start[i]; p < stored->start[i + 1]; p++)
            if (csr_find(&formed->a, i, stored->column[p]) < 0)
                ratio = larger(ratio, judge_entry(&comparison, i, stored->column[p]));
        note_row(&result, i, ratio, formed->is_coarse ? "differs from that of R A P" : "differs from what A gives");
    }
    return result;
}

/* y = A x, or |A| x. With `held`, it is the Hermitian part of A without the rows that are held there. */
static void multiply(const struct csr *a, bool by_size, const struct csr *held, const double complex *x,
                     double complex *y)
{
    for (int32_t i = 0; i < a->rows; i++) {
        y[i] = 0;
        for (int32_t p = a->start[i]; p < a->start[i + 1] && !(held && row_is_held(held, i)); p++) {
            double complex value = entry_of(a, i, a->column[p], held != NULL);

            if (!held || !row_is_held(held, a->column[p]))
                y[i] += (by_size ? cabs(value) : value) * x[a->column[p]];
        }
    }
}

/* On one irregular vector, scaled so that every column counts. A Hermitian X inverts what CG would take A for. */
clspai_status formed_check_inverse(struct log *log, const struct formed *formed, const struct csr *x,
                                   struct reference_result *out)
{
    const struct csr *held = csr_is_symmetric(x, true) && !csr_is_symmetric(&formed->a, true) ? &formed->a : NULL;
    double factor = formed->is_single ? SUM_ERROR * FLT_EPSILON : 1e-11;
    int32_t n = x->rows;
    double complex *vectors = NULL, *products[2][3];
    clspai_status status;

    TRY(allocate(log, &vectors, 6 * (size_t)n));
    for (int by_size = 0; by_size < 2; by_size++) {
        const struct csr *a = by_size ? &formed->size : &formed->a;
        double complex **v = products[by_size];

        for (int k = 0; k < 3; k++)
            v[k] = vectors + (size_t)(3 * by_size + k) * (size_t)n;
        for (int32_t i = 0; i < n; i++) {
            double diagonal = cabs(csr_at(&formed->a, i, i));

            v[0][i] = (by_size ? 1 : sin(1 + (double)i * i)) / (diagonal > 0 ? sqrt(diagonal) : 1);
        }
        multiply(a, by_size, held, v[0], v[1]);
        multiply(x, by_size, held, v[1], v[0]);
        multiply(a, by_size, held, v[0], v[2]);
    }
    *out = (struct reference_result){.passed = true};
    for (int32_t i = 0; i < n; i++)
        note_row(out, i,
                 cabs(products[0][2][i] - products[0][1][i]) /
                     (factor * cabs(products[1][2][i] + products[1][1][i]) + DBL_MIN),
                 "of A X A differs from that of A");
done:
    free(vectors);
    return status;
}

#include "solver/null_space.h"

#include "base/memory.h"
#include "base/scalar.h"
#include "solver/vectors.h"

#include <math.h>
#include <string.h>

enum { MOST_VECTORS = 1024 };

/* Of ||D A v|| for a null vector of norm 1, and of its distance from those before it. Six digits in a file pass. */
static const double tolerance = 1e-5;

clspai_status null_space_project(const struct system *system, struct null_space *null, struct buffer **v)
{
    clspai_status status = CLSPAI_OK;

    if (null->count > 0)
        TRY(vectors_combine(system, (struct combination){.alpha = 1, .d = *v}, v));
    /* The second round removes what rounding left of a large part. */
    for (int k = 0; k < 2 * null->count; k++) {
        const struct buffer *q = null->basis[k % null->count];

        TRY(sums_open(&null->sums, system->device, team_count(system->device, system->rows)));
        TRY_WALK(system, "overlap", BUFFER(q), BUFFER(*v), BUFFER(null->sums.written));
        TRY(sums_close(&null->sums, system->given.scalar));
        TRY_WALK(system, "remove_part", SUMS(&null->sums), BUFFER(q), BUFFER(*v));
    }
done:
    return status;
}

clspai_status null_space_reconcile(const struct system *system, struct null_space *null, struct buffer **b)
{
    return null->is_left_too ? null_space_project(system, null, b) : CLSPAI_OK;
}

/* Column k of `columns`, or without them the constant; either with entries of at most 1. */
static clspai_status upload_column(const struct system *system, const struct csr *columns, int k, struct buffer **out)
{
    double complex *values = NULL;
    double largest = DBL_MIN;
    clspai_status status;

    TRY(allocate(system->device->log, &values, system->rows));
    for (int32_t i = 0; i < system->rows; i++) {
        values[i] = columns ? csr_at(columns, i, k) : 1;
        largest = fmax(largest, fmax(fabs(creal(values[i])), fabs(cimag(values[i]))));
    }
    for (int32_t i = 0; i < system->rows; i++)
        values[i] /= largest;
    TRY(buffer_upload_values(system->device, system->given.scalar, (size_t)system->rows, CLSPAI_COMPLEX_DOUBLE, values,
                             out));
done:
    free(values);
    return status;
}

/* Adds column k to the basis, unless that spans it already. */
static clspai_status add_column(const struct system *system, const struct csr *columns, int k, struct null_space *null)
{
    struct log *log = system->device->log;
    struct buffer *v = NULL, *product = NULL;
    struct norms image = {0};
    double before, after;
    clspai_status status;

    TRY(upload_column(system, columns, k, &v));
    TRY(vectors_norm(system, NULL, v, &before));
    TRY(buffer_create(system->device, system->vector_bytes, &product));
    if (columns || !system->is_balanced)
        TRY(system_residual(system, NULL, v, product, &image));
    if (!(image.scaled <= tolerance * before) && columns)
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "column %d of --null is no null vector: with the rows of A scaled to norm 1, "
             "||A v|| / ||v|| is %.2g",
             k + 1, image.scaled / before);
    if (!(image.scaled <= tolerance * before))
        FAIL(log, CLSPAI_ERROR_UNSUITABLE,
             "--null constant needs rows that sum to zero, and those of A do not; leave it out, or name a file");
    TRY(null_space_project(system, null, &v));
    TRY(vectors_norm(system, NULL, v, &after));
    if (after > (scalar_is_single(system->given.scalar) ? tolerance : tolerance * tolerance) * before) {
        TRY(vectors_combine(system, (struct combination){.alpha = 1 / after, .d = v}, &null->basis[null->count]));
        null->count++;
    }
done:
    buffer_release(v);
    buffer_release(product);
    return status;
}

clspai_status null_space_create(const struct system *system, const struct options *options, struct null_space *null)
{
    const struct csr *columns = options->null == NULL_COLUMNS ? options->null_columns : NULL;
    struct log *log = system->device->log;
    int count = columns ? columns->cols : 1;
    clspai_status status = CLSPAI_OK;

    if (options->null == NULL_NONE || (options->null == NULL_AUTO && !system->is_balanced))
        goto done;
    if (columns && (columns->rows != system->rows || count > MOST_VECTORS))
        FAIL(log, CLSPAI_ERROR_INPUT, "--null takes up to %d columns of %d values, one for each row of A, not %d of %d",
             MOST_VECTORS, system->rows, count, columns->rows);
    if (columns && columns->is_complex && !scalar_is_complex(system->given.scalar))
        FAIL(log, CLSPAI_ERROR_UNSUITABLE, "--null has complex vectors, but the system is real");
    null->is_named = options->null != NULL_AUTO;
    TRY(allocate(log, &null->basis, count));
    for (int k = 0; k < count; k++)
        TRY(add_column(system, columns, k, null));
done:
    return status;
}

void null_space_free(struct null_space *null)
{
    for (int k = 0; k < null->count; k++)
        buffer_release(null->basis[k]);
    free(null->basis);
    sums_free(&null->sums);
    *null = (struct null_space){0};
}

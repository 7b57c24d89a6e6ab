#include "api/parts.h"
#include "base/scalar.h"

#include <stdio.h>

static clspai_status export_inverse(struct inverse *inverse, clspai_matrix *matrix)
{
    clspai_status status;

    TRY(device_csr_download(&inverse->m, &matrix->csr));
    TRY_NARROWING(inverse->base.device, inverse_unfiltered(inverse, &matrix->unfiltered));
    TRY(inverse_kept_scaling(inverse, &matrix->scaling));
    options_format(&inverse->base.options, matrix->settings);
    matrix->is_factor = inverse->base.options.method == METHOD_FSAI;
    matrix->is_negative = inverse->is_negative;
done:
    return status;
}

/* Where the next parts go. */
struct folder {
    struct log *log;
    clspai_matrix *whole;
    const char *prefix;
};

static clspai_status add(struct folder folder, int level, const char *role, clspai_matrix **out)
{
    char name[MARKET_NAME_SIZE];

    parts_name(folder.prefix, level, role, name);
    return matrix_add_part(folder.log, folder.whole, name, out);
}

static clspai_status add_matrix(struct folder folder, int level, const char *role, const struct device_csr *a)
{
    clspai_matrix *part;
    clspai_status status;

    TRY(add(folder, level, role, &part));
    TRY(device_csr_download(a, &part->csr));
    snprintf(part->settings, sizeof part->settings, "--precision %s",
             scalar_is_single(a->scalar) ? "single" : "double");
done:
    return status;
}

/* Gives the column's values, which are zero. */
static clspai_status add_column(struct folder folder, const char *role, int32_t rows, double **values)
{
    clspai_matrix *part;
    clspai_status status;

    TRY(add(folder, -1, role, &part));
    TRY(csr_create(folder.log, rows, 1, rows, false, &part->csr));
    for (int32_t i = 0; i <= rows; i++)
        part->csr.start[i] = i;
    *values = part->csr.value;
done:
    return status;
}

static clspai_status export_hierarchy(struct folder folder, const struct hierarchy *hierarchy)
{
    clspai_matrix *part;
    double *weights, *is_hermitian;
    clspai_status status;

    TRY(add_column(folder, "hermitian", 1, &is_hermitian));
    TRY(add_column(folder, "weights", hierarchy->depth, &weights));
    *is_hermitian = hierarchy->base.is_hermitian;
    for (int k = 0; k < hierarchy->depth; k++) {
        const struct level *level = &hierarchy->levels[k];
        bool is_last = k == hierarchy->depth - 1;

        weights[k] = level->weight;
        TRY(add_matrix(folder, k, "A", &level->a));
        TRY(add(folder, k, is_last && hierarchy->ends_in_inverse ? "inverse" : "smoother", &part));
        TRY(export_inverse(level->smoother, part));
        if (!is_last)
            TRY(add_matrix(folder, k, "P", &level->p));
    }
done:
    return status;
}

static clspai_status export_schur(struct folder folder, const struct schur *schur)
{
    struct csr place = {0};
    clspai_matrix *part;
    double *is_constraint;
    clspai_status status;

    TRY(device_csr_download(&schur->place[CONSTRAINED], &place));
    TRY(add_column(folder, "constraints", place.rows, &is_constraint));
    for (int32_t i = 0; i < place.rows; i++)
        is_constraint[i] = csr_row_length(&place, i);
    TRY(add_matrix(folder, -1, "U", &schur->coupling));
    for (int block = 0; block < BLOCKS; block++) {
        folder.prefix = block_prefixes[block];
        if (hierarchy_of(schur->inverses[block])) {
            TRY(export_hierarchy(folder, hierarchy_of(schur->inverses[block])));
        } else {
            TRY(add(folder, -1, "M", &part));
            TRY(export_inverse(inverse_of(schur->inverses[block]), part));
        }
    }
done:
    csr_free(&place);
    return status;
}

clspai_status parts_export(struct preconditioner *built, clspai_matrix *out)
{
    struct folder folder = {built->device->log, out, ""};
    clspai_status status;

    out->symmetric = built->options.symmetric;
    out->hermitian = built->options.hermitian;
    if (inverse_of(built))
        return export_inverse(inverse_of(built), out);
    options_format(&built->options, out->settings);
    TRY(csr_create(folder.log, 0, 0, 0, scalar_is_complex(built->scalar), &out->csr));
    TRY(schur_of(built) ? export_schur(folder, schur_of(built)) : export_hierarchy(folder, hierarchy_of(built)));
done:
    return status;
}

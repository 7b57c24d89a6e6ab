#include "api/parts.h"
#include "base/memory.h"
#include "base/scalar.h"

/* Each part keeps the precision that it was saved from, unless the options of the whole rule that out. */
static clspai_status upload(const struct preconditioner *whole, const clspai_matrix *part, struct options *own,
                            struct device_csr *out)
{
    clspai_status status;

    TRY(parts_options(whole->device->log, part, own));
    if (whole->options.precision == PRECISION_SINGLE || whole->options.apply_precision == APPLY_DOUBLE)
        OPTIONS_GIVE(own, OPTION_PRECISION, precision, whole->options.precision);
    TRY(device_csr_upload(whole->device, &part->csr,
                          scalar_of(part->csr.is_complex, own->precision == PRECISION_SINGLE), out));
done:
    return status;
}

static clspai_status load_inverse(const struct preconditioner *whole, const clspai_matrix *part, struct inverse **out)
{
    struct device_csr m = {0};
    struct options own;
    clspai_status status;

    TRY(upload(whole, part, &own, &m));
    TRY(inverse_adopt(&m, &own, own.method == METHOD_FSAI && part->is_negative, out));
done:
    device_csr_free(&m);
    return status;
}

/* `whole` gives the device, the options and the scalar type. */
static clspai_status load_hierarchy(const struct preconditioner *whole, const struct saved_hierarchy *saved,
                                    struct preconditioner **out)
{
    struct hierarchy *hierarchy = NULL;
    struct options own;
    clspai_status status;

    TRY(allocate(whole->device->log, &hierarchy, 1));
    hierarchy->base = *whole;
    hierarchy->base.order = saved->levels[0].a->csr.rows;
    hierarchy->base.is_hermitian = saved->is_hermitian;
    hierarchy->ends_in_inverse = saved->ends_in_inverse;
    for (int k = 0; k < saved->depth; hierarchy->depth = ++k) {
        struct level *level = &hierarchy->levels[k];

        level->weight = saved->levels[k].weight;
        TRY(upload(whole, saved->levels[k].a, &own, &level->a));
        TRY(load_inverse(whole, saved->levels[k].smoother, &level->smoother));
        if (saved->levels[k].p) {
            TRY(upload(whole, saved->levels[k].p, &own, &level->p));
            TRY(device_csr_transpose(&level->p, &level->r));
        }
    }
done:
    if (hierarchy)
        hierarchy_adopt(hierarchy);
    if (status == CLSPAI_OK)
        *out = &hierarchy->base;
    else
        preconditioner_destroy((struct preconditioner *)hierarchy);
    return status;
}

static clspai_status load_schur(const struct preconditioner *whole, const struct saved_schur *saved,
                                struct preconditioner **out)
{
    struct schur *schur = NULL;
    struct inverse *alone;
    struct options own;
    clspai_status status;

    TRY(allocate(whole->device->log, &schur, 1));
    schur->base = *whole;
    schur->base.order = saved->place[LEADING].rows;
    TRY(upload(whole, saved->coupling, &own, &schur->coupling));
    for (int block = 0; block < BLOCKS; block++) {
        TRY(device_csr_upload(whole->device, &saved->place[block], whole->scalar, &schur->place[block]));
        TRY(device_csr_transpose(&schur->place[block], &schur->select[block]));
        if (saved->inverses[block].alone) {
            TRY(load_inverse(whole, saved->inverses[block].alone, &alone));
            schur->inverses[block] = &alone->base;
        } else {
            TRY(load_hierarchy(whole, &saved->inverses[block], &schur->inverses[block]));
        }
    }
done:
    if (schur)
        schur_adopt(schur);
    if (status == CLSPAI_OK)
        *out = &schur->base;
    else
        preconditioner_destroy((struct preconditioner *)schur);
    return status;
}

clspai_status parts_load(struct device *device, const clspai_matrix *whole, const struct options *options,
                         struct preconditioner **out)
{
    struct preconditioner base = {.device = device,
                                  .options = *options,
                                  .scalar = scalar_of(whole->csr.is_complex, options->precision == PRECISION_SINGLE)};
    struct saved_schur schur = {0};
    struct saved_hierarchy hierarchy;
    double began = device_clock(device);
    clspai_status status;

    if (options->method == METHOD_SCHUR) {
        TRY(parts_find_schur(device->log, whole, &schur));
        TRY(load_schur(&base, &schur, out));
    } else {
        TRY(parts_find_hierarchy(device->log, whole, "", -1, &hierarchy));
        TRY(load_hierarchy(&base, &hierarchy, out));
    }
    (*out)->setup_seconds = device_clock(device) - began;
done:
    saved_schur_free(&schur);
    return status;
}

#include "multilevel/level.h"

#include "base/scalar.h"

static clspai_status find_program(const struct device_csr *a, struct program **out)
{
    return program_find(a->start->device, "multilevel/level.cl", a->scalar, out, NO_DEFINES);
}

static clspai_status create_noise(const struct device_csr *a, struct buffer **out)
{
    return buffer_create(a->start->device, (size_t)a->rows * scalar_real_size(a->scalar), out);
}

clspai_status galerkin_begin(const struct device_csr *a, int sign, struct galerkin *out)
{
    struct program *program;
    clspai_status status;

    *out = (struct galerkin){device_csr_share(a), NULL, sign};
    TRY(find_program(a, &program));
    TRY(create_noise(a, &out->noise));
    TRY(LAUNCH(program, "measure_noise", a->rows, INT(a->rows), MATRIX(a), BUFFER(out->noise)));
done:
    return status;
}

clspai_status galerkin_descend(struct galerkin *galerkin, struct level *level, int32_t most,
                               struct workspace *workspace)
{
    clspai_scalar scalar = galerkin->a.scalar;
    struct galerkin coarse = {.sign = galerkin->sign};
    struct device_csr ap = {0};
    struct factors right = {&galerkin->a, &level->p, false, level->width}, left = {&level->r, &ap, true, level->width};
    bool is_first = !level->rap.pattern.start;
    struct program *program;
    clspai_status status;

    if (!level->ap.pattern.start)
        TRY(spgemm_analyse(right, scalar, INT32_MAX, workspace, &level->ap));
    TRY(spgemm_multiply(&level->ap, right, workspace, &ap));
    if (is_first) {
        spgemm_free(&level->ap);
        TRY(spgemm_analyse(left, scalar, most, workspace, &level->rap));
    }
    device_csr_free(&galerkin->a);
    TRY(spgemm_multiply(&level->rap, left, workspace, &coarse.a));
    TRY(find_program(&coarse.a, &program));
    TRY(create_noise(&coarse.a, &coarse.noise));
    TRY(LAUNCH(program, "mend_diagonal", coarse.a.rows, INT(coarse.a.rows), REAL(coarse.sign < 0 ? -1 : 1),
               MATRIX(&level->r), INT(scalar_is_single(level->r.scalar)), BUFFER(galerkin->noise), MATRIX(&coarse.a),
               BUFFER(coarse.noise)));
    galerkin_free(galerkin);
    *galerkin = coarse;
    coarse = (struct galerkin){0};
done:
    galerkin_free(&coarse);
    device_csr_free(&ap);
    return status;
}

void galerkin_free(struct galerkin *galerkin)
{
    device_csr_free(&galerkin->a);
    buffer_release(galerkin->noise);
    galerkin->noise = NULL;
}

clspai_status level_store(const struct device_csr *a, bool narrows, bool symmetrises, struct device_csr *out)
{
    struct device *device = a->start->device;
    clspai_scalar scalar = narrows ? scalar_of(scalar_is_complex(a->scalar), true) : a->scalar;
    int32_t run = device->serial ? 256 : 4, is_lost = 0;
    struct device_csr stored = {0};
    struct buffer *lost = NULL;
    struct program *program;
    clspai_status status;

    TRY(find_program(a, &program));
    TRY(device_csr_like(a, scalar, &stored));
    TRY(buffer_create(device, sizeof is_lost, &lost));
    TRY(buffer_zero(lost, 0, sizeof is_lost));
    TRY(LAUNCH(program, "store_values", a->entries / run + 1, INT(a->rows), INT(a->entries), INT(run), INT(symmetrises),
               MATRIX(a), INT(scalar_is_single(scalar)), BUFFER(stored.value), BUFFER(lost)));
    if (scalar != a->scalar)
        TRY(buffer_read(lost, 0, sizeof is_lost, &is_lost));
    if (!is_lost)
        *out = device_csr_share(&stored);
done:
    device_csr_free(&stored);
    buffer_release(lost);
    return is_lost && status == CLSPAI_OK ? level_store(a, false, symmetrises, out) : status;
}

void level_free(struct level *level)
{
    device_csr_free(&level->a);
    inverse_destroy(level->smoother);
    device_csr_free(&level->p);
    device_csr_free(&level->r);
    spgemm_free(&level->ap);
    spgemm_free(&level->rap);
    *level = (struct level){0};
}

/* Finding the parts. A file may have been edited, so nothing about them is taken on trust. */
#include "api/parts.h"

#include <stdio.h>
#include <string.h>

const char *const block_prefixes[BLOCKS] = {"K.", "S."};

struct name {
    const char *prefix;
    int level;
    const char *role;
};

static const clspai_matrix *find(const clspai_matrix *whole, struct name name, char text[MARKET_NAME_SIZE])
{
    parts_name(name.prefix, name.level, name.role, text);
    for (int k = 0; k < whole->part_count; k++)
        if (strcmp(whole->parts[k]->name, text) == 0)
            return whole->parts[k];
    return NULL;
}

void parts_name(const char *prefix, int level, const char *role, char name[MARKET_NAME_SIZE])
{
    if (level < 0)
        snprintf(name, MARKET_NAME_SIZE, "%s%s", prefix, role);
    else
        snprintf(name, MARKET_NAME_SIZE, "%slevel%d.%s", prefix, level, role);
}

static bool has(const clspai_matrix *whole, struct name name)
{
    char text[MARKET_NAME_SIZE];

    return find(whole, name, text) != NULL;
}

/* A size of -1 stands for any above 0. */
static clspai_status require(struct log *log, const clspai_matrix *whole, struct name name, int32_t rows, int32_t cols,
                             const clspai_matrix **out)
{
    char text[MARKET_NAME_SIZE];
    const clspai_matrix *part = find(whole, name, text);

    if (!part)
        return failure(log, CLSPAI_ERROR_INPUT, "the saved M lacks its part %s", text);
    if ((rows < 0 ? part->csr.rows == 0 : part->csr.rows != rows) ||
        (cols < 0 ? part->csr.cols == 0 : part->csr.cols != cols))
        return failure(log, CLSPAI_ERROR_INPUT, "the part %s of the saved M is %d x %d, which does not fit the others",
                       text, part->csr.rows, part->csr.cols);
    if (part->is_pattern || (part->csr.is_complex && !whole->csr.is_complex))
        return failure(log, CLSPAI_ERROR_INPUT, "the part %s of the saved M is %s", text,
                       part->is_pattern ? "a pattern, with no values" : "complex, but M is real");
    *out = part;
    return CLSPAI_OK;
}

clspai_status parts_options(struct log *log, const clspai_matrix *part, struct options *out)
{
    clspai_status status = options_for_saved(log, part, NULL, out);

    return status == CLSPAI_OK ? status : failure(log, CLSPAI_ERROR_INPUT, "the part %s: %s", part->name, log->message);
}

clspai_status parts_find_hierarchy(struct log *log, const clspai_matrix *whole, const char *prefix, int32_t order,
                                   struct saved_hierarchy *out)
{
    const clspai_matrix *weights, *hermitian, *finest;
    clspai_status status;

    *out = (struct saved_hierarchy){0};
    if (order > 0 && has(whole, (struct name){prefix, -1, "M"}))
        return require(log, whole, (struct name){prefix, -1, "M"}, order, order, &out->alone);
    TRY(require(log, whole, (struct name){prefix, -1, "weights"}, -1, 1, &weights));
    TRY(require(log, whole, (struct name){prefix, -1, "hermitian"}, 1, 1, &hermitian));
    TRY(require(log, whole, (struct name){prefix, 0, "A"}, order, order, &finest));
    if (weights->csr.rows > MOST_LEVELS)
        FAIL(log, CLSPAI_ERROR_INPUT, "the saved M has more than the limit of %d levels", MOST_LEVELS);
    out->depth = weights->csr.rows;
    out->is_hermitian = csr_at(&hermitian->csr, 0, 0) != 0;
    out->ends_in_inverse = has(whole, (struct name){prefix, out->depth - 1, "inverse"});
    order = finest->csr.rows;
    for (int k = 0; k < out->depth; k++) {
        struct saved_level *level = &out->levels[k];
        const char *role = k == out->depth - 1 && out->ends_in_inverse ? "inverse" : "smoother";

        if (!((level->weight = creal(csr_at(&weights->csr, k, 0))) > 0))
            FAIL(log, CLSPAI_ERROR_INPUT, "the weights of the saved M must be positive");
        TRY(require(log, whole, (struct name){prefix, k, "A"}, order, order, &level->a));
        TRY(require(log, whole, (struct name){prefix, k, role}, order, order, &level->smoother));
        if (k < out->depth - 1) {
            TRY(require(log, whole, (struct name){prefix, k, "P"}, order, -1, &level->p));
            order = level->p->csr.cols;
        }
    }
done:
    return status;
}

static clspai_status make_place(struct log *log, const struct csr *constraints, enum block block, struct csr *place)
{
    clspai_status status;

    TRY(csr_create(log, constraints->rows, 0, constraints->rows, false, place));
    for (int32_t i = 0; i < place->rows; i++) {
        if ((csr_at(constraints, i, 0) != 0) == (block == CONSTRAINED)) {
            place->column[place->cols] = place->cols;
            place->value[place->cols++] = 1;
        }
        place->start[i + 1] = place->cols;
    }
    if (place->cols == 0)
        FAIL(log, CLSPAI_ERROR_INPUT, "the saved M marks all rows as constraints, or none");
done:
    return status;
}

clspai_status parts_find_schur(struct log *log, const clspai_matrix *whole, struct saved_schur *out)
{
    const clspai_matrix *constraints;
    clspai_status status;

    *out = (struct saved_schur){0};
    TRY(require(log, whole, (struct name){"", -1, "constraints"}, -1, 1, &constraints));
    for (enum block block = 0; block < BLOCKS; block++) {
        TRY(make_place(log, &constraints->csr, block, &out->place[block]));
        TRY(parts_find_hierarchy(log, whole, block_prefixes[block], out->place[block].cols, &out->inverses[block]));
    }
    TRY(require(log, whole, (struct name){"", -1, "U"}, out->place[LEADING].cols, out->place[CONSTRAINED].cols,
                &out->coupling));
done:
    return status;
}

void saved_schur_free(struct saved_schur *schur)
{
    csr_free(&schur->place[LEADING]);
    csr_free(&schur->place[CONSTRAINED]);
}

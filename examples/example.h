/* What the examples share: giving up with a cause, and a model problem in plain CSR arrays. */
#pragma once

#include <clspai.h>
#include <stdio.h>
#include <stdlib.h>

static inline void check(const clspai_context *context, clspai_status status)
{
    if (status != CLSPAI_OK) {
        fprintf(stderr, "clspai: %s\n", clspai_context_message(context));
        exit(EXIT_FAILURE);
    }
}

static inline void *zeroed(int count, size_t size)
{
    void *memory = calloc((size_t)count, size);

    if (!memory) {
        perror("calloc");
        exit(EXIT_FAILURE);
    }
    return memory;
}

struct csr {
    int rows;
    int *start, *column;
    double *value;
};

/* shift I - Laplacian on a square grid, by five points. */
static inline struct csr laplacian(int side, double shift)
{
    static const int steps[5][2] = {{0, -1}, {-1, 0}, {0, 0}, {1, 0}, {0, 1}};
    int rows = side * side, p = 0;
    struct csr a = {rows, zeroed(rows + 1, sizeof(int)), zeroed(5 * rows, sizeof(int)),
                    zeroed(5 * rows, sizeof(double))};

    for (int i = 0; i < rows; i++) {
        for (int k = 0; k < 5; k++) {
            int x = i % side + steps[k][0], y = i / side + steps[k][1];

            if (x >= 0 && x < side && y >= 0 && y < side) {
                a.column[p] = y * side + x;
                a.value[p++] = y * side + x == i ? 4 + shift : -1;
            }
        }
        a.start[i + 1] = p;
    }
    return a;
}

static inline void free_csr(struct csr *a)
{
    free(a->start);
    free(a->column);
    free(a->value);
}

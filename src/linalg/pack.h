/* A matrix in the form that is quickest to multiply by many times.
 *
 * A product is bound by the bytes it reads. On a GPU, rows of similar length are stored in slices of SLICE_HEIGHT
 * rows. A slice has as many slots as its longest row has entries; a slot holds one value of each row, side by side,
 * with zeros for padding. Where all of a slice's entries lie on the diagonals of that longest row, as on any structured
 * mesh, a slot is one diagonal, and one offset stands for all its columns.
 *
 *     a b . . .      slot    0  1  2
 *     c d e . .      offset -1  0  1
 *     . f g h .      value   0 c f,  a d g,  b e h
 */
#pragma once

#include "linalg/device_csr.h"

enum { SLICE_HEIGHT = 64 };

enum packing {
    PACK_NOTHING, /* share the matrix's own buffers, and so follow its values */
    PACK_EXACTLY,
    PACK_IN_SINGLE /* where that range holds every value */
};

/* A zeroed struct owns nothing. */
struct packed {
    struct device_csr csr;    /* in slices, only its sizes and type count, and `value` is by slot and row */
    struct device_csr slices; /* a pattern with a row for each slice, whose columns are the offsets; or empty */
    struct buffer *column;    /* by slot and row; written only for the slices that need it */
};

/* Whether packing a matrix of this size repays its cost within a solve. */
bool pack_is_worthwhile(const struct device_csr *a);

/* Leaves the matrix as it is where the device has no room for a copy. */
clspai_status pack_create(const struct device_csr *a, enum packing packing, struct packed *out);
void pack_free(struct packed *packed);

/* The program of that file for values of type `stored` and so many columns, in which a work-item takes `depth` rows or
 * entries. */
clspai_status pack_find_program(struct device *device, const char *file, clspai_scalar scalar, clspai_scalar stored,
                                int depth, int columns, struct program **out);

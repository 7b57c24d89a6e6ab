/* What the host and the kernels of a hierarchy agree on. This file is both C and OpenCL C. */

enum {
    MOST_MODES = 32,       /* and unknowns at a node */
    MOST_FOUND_BLOCK = 8,  /* the largest block that is looked for */
    MOST_FOUND_KINDS = 3,  /* the same, where it does not divide the rows */
    BLOCK_STRIDE = 11,     /* one sample in so many is tried for blocks; few grids have that period */
    MOST_INTERPOLATED = 4, /* entries in a row of a split's P */
    DWARFED = 100,         /* a diagonal entry so many times smaller than a coupling may stand for zero */
    SAMPLE_IS_COUPLED = 1, /* bits of a sample's votes; bit K is for a block of K */
    SAMPLE_OPPOSES = 2,
    SAMPLE_IS_MILD = 2 << MOST_FOUND_BLOCK,
    SAMPLE_IS_SMOOTH = 4 << MOST_FOUND_BLOCK,
    SAMPLE_IS_DWARFED = 8 << MOST_FOUND_BLOCK
};

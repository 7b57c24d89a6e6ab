/* What the kernels find of A and x, for the host: this file is valid C too. */

/* Of scale_rows in system.cl, each as the largest over the rows. */
enum {
    ROWS_UNBALANCED, /* a row does not sum to zero */
    ROWS_EMPTY,      /* a row has no nonzero */
    ROWS_LARGEST,    /* the bias plus the exponent of the largest norm of a row */
    ROWS_SMALLEST,   /* the bias less that of the smallest */
    ROWS_FINDINGS,
    EXPONENT_BIAS = 2048
};

/* Of compare_rows in refine.cl: see struct inspection. The first is a sum over the rows, and the others are maxima. */
enum { FIGURE_LARGE_ROWS, FIGURE_LEVEL, FIGURE_EXCESS, FIGURE_RELATIVE, FIGURE_ABSOLUTE, FIGURES };

/* What scale_rows of system.cl finds, each as the largest over the rows: this file is valid C too. */
enum {
    ROWS_UNBALANCED, /* a row does not sum to zero */
    ROWS_EMPTY,      /* a row has no nonzero */
    ROWS_LARGEST,    /* the bias plus the exponent of the largest norm of a row */
    ROWS_SMALLEST,   /* the bias less that of the smallest */
    ROWS_FINDINGS,
    EXPONENT_BIAS = 2048
};

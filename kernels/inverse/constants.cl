/* Constants that host and kernels share: this file is valid C too. */
#ifndef CLSPAI_CONSTANTS
#define CLSPAI_CONSTANTS

/* Values of METHOD, as in enum method. */
#define SPAI 0
#define ISAI 1
#define FSAI 2

enum {
    /* A longer row of A is dense: a local problem looks up the entries it needs instead of reading all of them. */
    DENSE_ROW = 1024,
    /* A longer row of A joins no adaptive row but its own: each that took it would read all of it at every step. */
    LONGEST_CANDIDATE = 4096,
    MOST_DENSE_ROWS = 128, /* whose products with each other are kept */
    MOST_CLASSES = 32,
    NEIGHBOURS = 4 /* the stored entries on either side of the diagonal that jacobi compares it with */
};

/* The equations that a least-squares slice with n unknowns holds at once, in a matrix of that many rows. */
#define EQUATIONS_HELD(n, rows) ((n) < (rows) / 4 ? 4 * (n) + 4 : (rows) + 1)

/* The row statistics. A row is recorded as rows - i, so that the largest is the first and 0 is none. */
enum {
    FOUND_LONGEST,
    FOUND_LONGEST_SPARSE, /* of the rows that are not dense */
    FOUND_MISSING_DIAGONALS,
    FOUND_ZERO_DIAGONAL, /* stored or not */
    FOUND_NOT_POSITIVE,  /* this and the next, of the rows that have an entry off the diagonal */
    FOUND_NOT_NEGATIVE,
    FOUND_HELD_POSITIVE, /* this and the next, of the others, which are held or empty */
    FOUND_HELD_NEGATIVE,
    FOUND_NOT_HERMITIAN,
    FOUND_INEXACT,      /* A differs from its Hermitian part, apart from the signs of held rows */
    FOUND_HELD_COLUMNS, /* another row has an entry in the column of a held row */
    FOUND_UNPAIRED,     /* entries above the diagonal, less those below that have a mirror image */
    FOUND_COUNT
};

/* What the fitting kernels count. */
enum {
    TALLY_REJECTED,   /* rows passed on, and so the length of their list */
    TALLY_UNFINISHED, /* rows that need another launch */
    TALLY_ZERO,
    TALLY_INDEFINITE, /* the first row with an indefinite local problem, as INT_MAX - i */
    TALLY_UNCONVERGED,
    TALLY_BOUNDED,
    TALLY_GROWN, /* entries of adaptive rows so far */
    TALLY_COUNT
};

#endif

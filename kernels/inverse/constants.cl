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
    /* Of a dense column, an adaptive row takes this many rows, evenly spaced, as candidates. */
    SAMPLED = 64,
    /* An adaptive row that has more columns than this, and far more than its length explains, is crowded. */
    CROWDED = 256,
    /* A row of A no longer than this is always read in full. */
    SHORT_ROW = 64,
    MOST_ROTATED = 8, /* unknowns in fit/givens.cl */
    LENGTH_BITS = 31,
    LARGEST_SUPERNODE = 8, /* rows of M that share one factorisation */
    MOST_CLASSES = 40,
    NEIGHBOURS = 4 /* the stored entries on either side of the diagonal that jacobi compares it with */
};

/* The equations that a least-squares slice with n unknowns holds at once, in a matrix of that many rows. */
#define EQUATIONS_HELD(n, rows) ((n) < (rows) / 4 ? 4 * (n) + 4 : (rows) + 1)

/* The row statistics. A row is recorded as rows - i, so that the largest is the first and 0 is none. */
enum {
    FOUND_LONGEST,
    FOUND_LONGEST_SPARSE, /* of the rows that are not dense */
    FOUND_LONG_ROWS,      /* and so the length of their list */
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

/* What a schedule is told of each size class, and what it counts there: see schedule.cl. */
struct census {
    int most_entries, reach; /* as in struct size_class */
    int shares;              /* its kernel takes supernodes */
    int lists;               /* its kernel lists the entries of A(J,:) */

    int rows;
    int supernodes, rows_in_supernodes; /* a row by itself is a supernode too */
    int longest, most_listed;
    int placed;
};

/* What the fitting kernels count. */
enum {
    TALLY_REJECTED,   /* rows passed on, and so the length of their list */
    TALLY_UNFINISHED, /* rows that need another launch */
    TALLY_ZERO,
    TALLY_INDEFINITE, /* the first row with an indefinite local problem, as INT_MAX - i */
    TALLY_UNCONVERGED,
    TALLY_BOUNDED,
    TALLY_GROWN,            /* entries of adaptive rows so far */
    TALLY_REJECTED_BY_ITEM, /* the host's copy of TALLY_REJECTED, after the item tier */
    TALLY_COUNT
};

#endif

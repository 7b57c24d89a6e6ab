/* Constants that the solvers' host code and kernels share: this file is valid C too. */
#ifndef CLSPAI_SOLVER_CONSTANTS
#define CLSPAI_SOLVER_CONSTANTS

enum halt { RUNNING, REACHED, BROKE_DOWN, DIVERGED, NOT_FINITE };

/* A column of a cycle, as host and device tell each other of it. */
struct track {
    int exponent, seed;    /* from the host: see struct start */
    int halt, steps, best; /* from the device */
    int unused;
};

enum {
    MOST_COLUMNS = 8,
    HISTORY = 64, /* the residuals that the device remembers */
    BUNDLE = 4    /* the basis vectors that a work-group of GMRES projects on at once */
};

#endif

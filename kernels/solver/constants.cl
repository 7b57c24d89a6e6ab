/* Constants that the solvers' host code and kernels share: this file is valid C too. */
#ifndef CLSPAI_SOLVER_CONSTANTS
#define CLSPAI_SOLVER_CONSTANTS

enum halt { RUNNING, REACHED, BROKE_DOWN, DIVERGED, NOT_FINITE };

enum {
    HISTORY = 64, /* the residuals that the device remembers */
    BUNDLE = 4    /* the basis vectors that a work-group of GMRES projects on at once */
};

#endif

/* One cycle of a Krylov method: from d = 0 towards A d = r, with the norm of r near 1.
 *
 * It takes several columns in step, as one block. The host only queues. The scalars, and the decision to halt, stay on
 * the device: see kernels/solver/state.cl.
 */
#pragma once

#include "options/options.h"
#include "solver/constants.cl"
#include "solver/system.h"

enum { MOST_BUFFERS = 10 };

/* Where one column of a cycle starts. */
struct start {
    const struct buffer *r; /* the true residual, which the cycle scales by 2^-exponent */
    int exponent;
    double target; /* the column halts once the norm of the scaled residual is at most this */
    int seed;      /* other than 0, it draws a random shadow */
};

/* A zeroed struct owns nothing. */
struct cycle {
    const struct krylov *krylov;
    const struct system *system;
    struct linop *m;
    struct program *program;
    int most_steps;
    int count, width; /* of columns, and that as a power of two: columns of zeros pad the block */
    int64_t length;   /* of the walk that work-groups share: a column on a CPU, and the block on a GPU */
    int groups;
    size_t block_bytes;
    struct buffer *states, *progress;
    struct buffer *r, *d[2];
    struct buffer *shadow;            /* BiCGSTAB's alone */
    struct buffer *own[MOST_BUFFERS]; /* the method's, which gives them names */
    struct sums residual;             /* of r, against the shadow if there is one */
    struct sums product;              /* of the latest product that was asked for sums */
    struct sums other;
};

struct krylov {
    const char *file;
    clspai_status (*allocate)(struct cycle *cycle);
    clspai_status (*start)(struct cycle *cycle); /* ends by judging r, as step 0 */
    clspai_status (*step)(struct cycle *cycle, int step);
    clspai_status (*finish)(struct cycle *cycle, int steps); /* forms d[0], where the steps have not kept d; or NULL */
};

extern const struct krylov krylov_cg, krylov_bicgstab, krylov_gmres;

/* The steps between restarts. Unless the caller has chosen them, few enough for the basis to fit in one buffer. */
int gmres_restart(const struct system *system, const struct options *options);

struct progress {
    enum halt halt;
    int steps;
    double norms[HISTORY]; /* of the residual after step k, at k % HISTORY */
};

/* The most columns that a cycle on this system can take. */
int cycle_widest(const struct system *system);

/* `most_steps` matters to GMRES alone, which holds a vector for each. */
clspai_status cycle_create(const struct system *system, struct linop *m, enum solver solver, int most_steps, int count,
                           struct cycle *out);
void cycle_free(struct cycle *cycle);

/* Queues step 0. Here and below, an array has an element for each column. */
clspai_status cycle_start(struct cycle *cycle, const struct start *starts);

/* Waits for the steps that are queued. */
clspai_status cycle_read(const struct cycle *cycle, struct progress *out);

/* Ends the cycle: queues corrected = x + 2^exponent d, for the d of each column that has the least residual. */
clspai_status cycle_correct(struct cycle *cycle, const struct progress *progress, struct buffer *const *x,
                            struct buffer *const *corrected);

/* For the methods. */

/* Gives own[0] to own[count - 1] the size of a block. */
clspai_status cycle_allocate_vectors(struct cycle *cycle, int count);

/* y = A x, with the sums of w^H y; and y = M x, with those of x^H y. Neither does anything once the cycle has halted.
 */
clspai_status cycle_multiply(struct cycle *cycle, const struct buffer *x, struct buffer *y, struct sums *sums,
                             const struct buffer *w);
clspai_status cycle_precondition(struct cycle *cycle, const struct buffer *x, struct buffer *y, struct sums *sums);

/* Launches a kernel that walks the vectors and takes CYCLE first; and one that also leaves sums, by its last argument.
 */
#define CYCLE_LAUNCH(cycle, name, ...)                                                                                 \
    LAUNCH((cycle)->program, name, team_items((cycle)->system->device, (cycle)->groups, (cycle)->width),               \
           INT((cycle)->system->rows), BUFFER((cycle)->states), BUFFER((cycle)->progress), __VA_ARGS__)
#define TRY_SUMMING(cycle, sums, name, ...)                                                                            \
    do {                                                                                                               \
        TRY(sums_open_block(sums, (cycle)->system->device, (cycle)->groups, (cycle)->width));                          \
        TRY(CYCLE_LAUNCH(cycle, name, __VA_ARGS__, BUFFER((sums)->written)));                                          \
        TRY(sums_close(sums, (cycle)->program->scalar));                                                               \
    } while (0)
#define CORRECTIONS(cycle) BUFFER((cycle)->d[0]), BUFFER((cycle)->d[1])

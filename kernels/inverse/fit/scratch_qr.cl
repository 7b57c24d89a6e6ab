/* Rows of spai and isai, of any length and any conditioning, in global scratch.
 *
 * Computes  spai: m = argmin || m A(J,:) - e_i ||; dependent rows of A get zero. Equations come in by merging the
 *           sorted rows. When the array is full it is reduced to its triangle and filled again, so a slice's size
 *           depends on |J| alone. Entries that no other row meets become a single equation. On a GPU, a work-item
 *           with few unknowns reduces the equations as they come: see givens.cl.
 *           isai: m A(J,J) = e_i(J), equilibrated; a row too ill-conditioned is passed on to spai.
 * Mapping   LANES work-items a row; see slice.cl
 * Limits    none on |J|: the host sizes the slices and batches the rows
 * Twin      src/reference/spai.c and isai.c
 */
#include "inverse/fit/givens.cl"
#include "inverse/fit/householder.cl"

#define MOST_CONDITION BY_PRECISION(1e12, 1e5) /* of a row of isai */

enum phase { FILLING, FACTORING, FINISHED };

/* After the moving vectors: the equation that each unknown has to itself, and then the progress. */
enum { LONE = MOVING_INTEGERS, PROGRESS };

/* What a launch hands to the next. */
struct progress {
    int phase, equations, step;
    int merged; /* every row has been read to its end */
};

/* Row i, and the equations that its array holds. */
struct row {
    int i, n, height;
    global const int *j;
};

INLINE void begin_merge(FIT, struct slice slice, struct row row)
{
    EACH_OWN (c, 0, row.n) {
        int begin = a_start[row.j[c]], end = a_start[row.j[c] + 1];

        AT(slice, SCALE, c) = from_real(weight[row.j[c]]);
        INTEGER(slice, POSITION, c) = c;
        INTEGER(slice, CURSOR, c) = begin;
        INTEGER(slice, END, c) = end;
        INTEGER(slice, HEAD, c) = begin < end ? a_column[begin] : NO_COLUMN;
    }
    if (LANE == 0)
        INTEGER(slice, HEAD, row.n) = row.i;
}

/* What one work-item sees of an equation, and then, as the least of each field, the whole team. */
struct equation {
    int first;      /* twice its first unknown, plus 1 if that has an equation to itself; NO_COLUMN for none */
    int minus_last; /* minus its last unknown */
    int next;       /* the column of A that comes after it */
};

/* Writes equation r, for one column of A. */
INLINE struct equation take_equation(MATRIX(a), struct slice slice, int n, int r, int column)
{
    struct equation equation = {NO_COLUMN, NO_COLUMN, NO_COLUMN};

    EACH_OWN (c, 0, n + 1) {
        int head = INTEGER(slice, HEAD, c);
        scalar value = ZERO;

        if (head == column) {
            int p = c < n ? INTEGER(slice, CURSOR, c)++ : 0;

            value = c < n ? a_value[p] * real_part(AT(slice, SCALE, c)) : ONE;
            head = INTEGER(slice, HEAD, c) = c < n && p + 1 < INTEGER(slice, END, c) ? a_column[p + 1] : NO_COLUMN;
        }
        AT(slice, r, c) = value;
        equation.next = min(equation.next, head);
        if (largest_part(value) > 0) {
            equation.first = min(equation.first, 2 * c + (INTEGER(slice, LONE, c) != NO_COLUMN));
            equation.minus_last = -c;
        }
    }
    return equation;
}

INLINE struct equation agree(struct equation own, local struct least *least, int *round)
{
#if LANES > 1
    own.first = team_least(own.first, least, *round).x;
    own.minus_last = team_least(own.minus_last, least + 1, *round).x;
    own.next = team_least(own.next, least + 2, (*round)++).x;
    synchronise();
#endif
    return own;
}

/* Whether equation r stays. One of zeros does not; and those in one and the same unknown say no more than one with
 * their norm, so they are rotated into the first by the work-item that has that column. */
INLINE bool keep_equation(struct slice slice, int r, struct equation equation)
{
    int c = equation.first / 2;
    bool is_lone = c == -equation.minus_last, has_earlier = equation.first % 2;

    if (is_lone && c % LANES == LANE) {
        int earlier = INTEGER(slice, LONE, c);

        if (has_earlier)
            AT(slice, earlier, c) = from_real(sqrt(square(AT(slice, earlier, c)) + square(AT(slice, r, c))));
        else
            INTEGER(slice, LONE, c) = r;
    }
    return equation.first != NO_COLUMN && !(is_lone && has_earlier);
}

/* Keeps the triangle of the last factorisation, and adds equations below it. */
INLINE void fill_least_squares(MATRIX(a), struct slice slice, struct row row, struct progress *progress,
                               local struct least *least, int *round)
{
    struct equation equation = {NO_COLUMN, NO_COLUMN, NO_COLUMN};
    int r = progress->step;

    EACH_OWN (c, 0, row.n + 1) {
        for (int below = c + 1; below < r; below++)
            AT(slice, below, c) = ZERO;
        INTEGER(slice, LONE, c) = NO_COLUMN;
        equation.next = min(equation.next, INTEGER(slice, HEAD, c));
    }
    for (;;) {
        equation = agree(equation, least, round);
        r += keep_equation(slice, r, equation);
        progress->merged = equation.next == NO_COLUMN;
        if (r == row.height || progress->merged)
            break;
        equation = take_equation(PASS(a), slice, row.n, r, equation.next);
    }
    progress->equations = r;
}

INLINE real inverse_or_zero(real x)
{
    return x >= REAL_MIN ? 1 / x : 0;
}

/* A(J,J) transposed, with first each row of A and then each equation scaled to a largest entry of 1. */
INLINE void fill_square(MATRIX(a), struct slice slice, struct row row, struct progress *progress)
{
    EACH_OWN (c, 0, row.n) {
        int p = a_start[row.j[c]], end = a_start[row.j[c] + 1], stride = (end - p) / row.n + 1;
        real largest = 0;

        for (int r = 0; r < row.n; r++) {
            p = p < end && a_column[p] < row.j[r] ? advance_to(a_column, p + 1, end, row.j[r], stride) : p;
            scalar value = p < end && a_column[p] == row.j[r] ? a_value[p++] : ZERO;

            AT(slice, r, c) = value;
            largest = fmax(largest, largest_part(value));
        }
        AT(slice, SCALE, c) = from_real(inverse_or_zero(largest));
        INTEGER(slice, POSITION, c) = c;
        INTEGER(slice, CURSOR, c) = INTEGER(slice, END, c) = INTEGER(slice, HEAD, c) = 0;
    }
    synchronise();
    EACH_OWN (r, 0, row.n) {
        real largest = 0;

        for (int c = 0; c < row.n; c++)
            largest = fmax(largest, largest_part(AT(slice, r, c)) * real_part(AT(slice, SCALE, c)));
        real scale = inverse_or_zero(largest);

        for (int c = 0; c < row.n; c++)
            AT(slice, r, c) = AT(slice, r, c) * real_part(AT(slice, SCALE, c)) * scale;
        AT(slice, r, row.n) = from_real(row.j[r] == row.i ? scale : 0);
    }
    progress->equations = row.n;
    progress->merged = true;
}

/* If no row of J has an entry in column i, the best fit is exactly zero. */
INLINE bool reaches_diagonal(MATRIX(a), struct row row)
{
    for (int c = 0; c < row.n; c++)
        if (largest_part(entry_of(PASS(a), row.j[c], row.i)) > 0)
            return true;
    return false;
}

/* Finishes the row, unless a dependent column must be dropped first. */
INLINE enum phase solve(FIT, struct slice slice, struct row row, struct progress *progress)
{
    struct peak peak = substitute(slice, row.n, progress->step, false);

    if (METHOD == SPAI && peak.size > HIGHEST_PEAK) {
        drop_column(slice, row.n, progress->equations, progress->step--, peak.column);
        return FACTORING;
    }
    finish(PASS_FIT, slice, row.i, row.n, progress->step,
           METHOD == SPAI || (progress->step == row.n && peak.size <= MOST_CONDITION));
    return FINISHED;
}

KERNEL_OF(THREADS) fit(FIT, SLICES, RESUMABLE)
{
    local struct least least[3];
    int slot = get_global_id(0) / LANES, round = 0;

#if LANES == 1
    if (slot >= count)
        return;
#else
    UNROLLED (k, 0, 3)
        least_begin(&least[k]);
#endif
    struct slice slice = take_slice(PASS_SLICES, count, slot, VECTORS + 1);
    int i = row_in_slot(PASS_FIT, slot), n = m_start[i + 1] - m_start[i];
    struct row row = {i, n, METHOD == ISAI ? n : EQUATIONS_HELD(n, rows), m_column + m_start[i]};
    struct progress progress = {FILLING, 0, 0, false};

#define SAVED(k) INTEGER(slice, PROGRESS, k)
    if (resumes) {
        progress = (struct progress){SAVED(0), SAVED(1), SAVED(2), SAVED(3)};
#if ROTATES
    } else if (n <= MOST_ROTATED) {
        reduce_by_rotations(PASS_FIT, slice, i, row.j, n);
        progress = (struct progress){FACTORING, n, 0, true};
#endif
    } else if (METHOD == SPAI) {
        begin_merge(PASS_FIT, slice, row);
        if (!reaches_diagonal(PASS(a), row))
            progress = (struct progress){FACTORING, 0, 0, true};
    }
    synchronise();
    while (progress.phase != FINISHED && budget > 0) {
        if (progress.phase == FILLING) {
#if METHOD == SPAI
            fill_least_squares(PASS(a), slice, row, &progress, least, &round);
#else
            fill_square(PASS(a), slice, row, &progress);
#endif
            synchronise();
            measure_columns(slice, n, 0, progress.equations);
            progress.step = 0;
        }
        synchronise();
        /* Rank is judged only once every equation is in. */
        real negligible = progress.merged ? DEPENDENT : sqrt(REAL_MIN / EPSILON);
        bool stepped = progress.step < min(n, progress.equations) &&
                       factor_step(slice, n, progress.equations, progress.step, negligible, least, &round);

        budget -= (long)(progress.equations - progress.step + 1) * ((n - progress.step) / LANES + 2);
        progress.step += stepped;
        progress.phase = stepped ? FACTORING : progress.merged ? solve(PASS_FIT, slice, row, &progress) : FILLING;
    }
    if (LANE == 0) {
        SAVED(0) = progress.phase;
        SAVED(1) = progress.equations;
        SAVED(2) = progress.step;
        SAVED(3) = progress.merged;
        if (progress.phase != FINISHED)
            atomic_inc(&tally[TALLY_UNFINISHED]);
    }
}

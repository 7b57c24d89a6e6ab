/* A work-item reduces a least-squares problem with few unknowns to a triangle in its registers, by Givens rotations.
 * The slice then gets that triangle in place of all the equations, and pivoting has only it to work on. */
#include "inverse/fit/householder.cl"

#define ROTATES (METHOD == SPAI && LANES == 1 && !SERIAL)

/* Its last column is the right-hand side, and its diagonal is real. */
typedef scalar triangle[MOST_ROTATED][MOST_ROTATED + 1];

/* An entry whose square would be lost is as good as zero, since the columns have a norm of 1. */
INLINE void rotate_into(triangle r, scalar equation[MOST_ROTATED + 1])
{
    UNROLLED (k, 0, MOST_ROTATED)
        if (square(equation[k]) > REAL_MIN / EPSILON) {
            real squares = square(r[k][k]) + square(equation[k]), inverse = rsqrt(squares);
            real cosine = real_part(r[k][k]) * inverse;
            scalar sine = equation[k] * inverse;

            r[k][k] = from_real(squares * inverse);
            UNROLLED (c, k + 1, MOST_ROTATED + 1) {
                scalar upper = r[k][c];

                r[k][c] = multiply_add(conjugate(sine), equation[c], upper * cosine);
                equation[c] = multiply_add(-sine, upper, equation[c] * cosine);
            }
        }
}

/* Merges the sorted rows of A(J,:), and leaves n equations in the slice, ready for the first step. */
INLINE void reduce_by_rotations(FIT, struct slice slice, int i, global const int *j, int n)
{
    int2 span[MOST_ROTATED];
    int head[MOST_ROTATED];
    scalar coming[MOST_ROTATED];
    real w[MOST_ROTATED];
    triangle r;

    UNROLLED (c, 0, MOST_ROTATED) {
        span[c] = c < n ? (int2)(a_start[j[c]], a_start[j[c] + 1]) : (int2)0;
        w[c] = c < n ? weight[j[c]] : 0;
        head[c] = span[c].x < span[c].y ? a_column[span[c].x] : NO_COLUMN;
        coming[c] = span[c].x < span[c].y ? a_value[span[c].x] : ZERO;
        UNROLLED (k, 0, MOST_ROTATED + 1)
            r[c][k] = ZERO;
    }
    for (;;) {
        scalar equation[MOST_ROTATED + 1];
        int column = NO_COLUMN;

        UNROLLED (c, 0, MOST_ROTATED)
            column = min(column, head[c]);
        if (column == NO_COLUMN)
            break;
        UNROLLED (c, 0, MOST_ROTATED) {
            bool due = head[c] == column;

            equation[c] = due ? coming[c] * w[c] : ZERO;
            span[c].x += due;
            head[c] = due ? NO_COLUMN : head[c];
            if (due && span[c].x < span[c].y) {
                head[c] = a_column[span[c].x];
                coming[c] = a_value[span[c].x];
            }
        }
        equation[MOST_ROTATED] = from_real(column == i);
        rotate_into(r, equation);
    }
    UNROLLED (c, 0, MOST_ROTATED)
        if (c < n) {
            real squares = 0;

            UNROLLED (k, 0, MOST_ROTATED) {
                squares += k <= c ? square(r[k][c]) : 0;
                if (k < n)
                    AT(slice, k, c) = k <= c ? r[k][c] : ZERO;
            }
            AT(slice, c, n) = r[c][MOST_ROTATED];
            AT(slice, NORM, c) = from_real(squares);
            AT(slice, SCALE, c) = from_real(w[c]);
            UNROLLED (vector, 0, MOVING_INTEGERS)
                INTEGER(slice, vector, c) = c;
        }
}

/* Van der Vorst's BiCGSTAB, preconditioned on the right, between the products v = A M p and t = A M s.
 *
 * Mapping   a work-group a share of the vectors; s takes the place of r
 */
#include "solver/state.cl"

#define LEAST_COSINE 0.7f

/* beta = (shadow^H r / rho) (alpha / omega);  p = r + beta (p - omega v) */
TEAM_KERNEL turn(CYCLE, SUMS(r), global const scalar *restrict r, global const scalar *restrict v,
                 global scalar *restrict p)
{
    local struct exchange exchange;
    struct state state = states[AT(0)];
    sum_pair sums = TOTAL(r, &exchange);
    real norm = sqrt(square_of(sums));

    judge(&state, norm, progress);
    /* Rounding errors of the size of the least residual are in the recurrence by now. */
    if (!state.halt && EPSILON * norm > state.least)
        state.halt = DIVERGED;
    if (!state.halt && magnitude(dot_of(sums)) <= EPSILON * EPSILON * state.shadow_norm * norm)
        state.halt = BROKE_DOWN;
    scalar beta = multiply(divide(dot_of(sums), state.rho), divide_or_halt(&state, state.alpha, state.omega));

    if (!state.halt)
        EACH (i, n)
            p[i] = multiply_add(beta, multiply_add(-state.omega, v[i], p[i]), r[i]);
    state.rho = dot_of(sums);
    pass_on(state, &states[AT(1)], progress);
}

/* alpha = rho / shadow^H v;  s = r - alpha v */
TEAM_KERNEL descend(CYCLE, SUMS(v), global const scalar *restrict v, global scalar *restrict r,
                    global sum_pair *restrict parts)
{
    local struct exchange exchange;
    struct state state = states[AT(1)];
    sum_pair sums = 0;

    state.alpha = divide_or_halt(&state, state.rho, dot_of(TOTAL(v, &exchange)));
    if (!state.halt)
        EACH (i, n) {
            r[i] = multiply_add(-state.alpha, v[i], r[i]);
            sums += pair_of(ZERO, square(r[i]));
        }
    leave_part(sums, parts, &exchange);
    pass_on(state, &states[AT(2)], progress);
}

/* The omega that minimises ||s - omega t||. Where s and t are nearly orthogonal that one is tiny and the next rho
 * would lose its digits, so it is enlarged as if their cosine were LEAST_COSINE (Sleijpen and van der Vorst, 1995). */
INLINE scalar choose_omega(scalar ts, real t_norm, real s_norm)
{
    real size = magnitude(ts), cosine = size / t_norm / s_norm;

    if (cosine < EPSILON)
        return (size > 0 ? ts / size : ONE) * (LEAST_COSINE * s_norm / t_norm);
    return ts / t_norm / t_norm;
}

/* d += alpha M p + omega M s;  r = s - omega t */
TEAM_KERNEL stabilise(CYCLE, SUMS(s), SUMS(t), global const scalar *restrict mp, global const scalar *restrict ms,
                      global const scalar *restrict t, global const scalar *restrict shadow, global scalar *restrict r,
                      CORRECTIONS, global sum_pair *restrict parts)
{
    local struct exchange exchange;
    struct state state = states[AT(2)];
    real s_norm = sqrt(square_of(TOTAL(s, &exchange)));
    sum_pair st = TOTAL(t, &exchange), sums = 0;

    /* With t = 0 only the first half of the step is taken: it has reached the solution, or the next turn halts. */
    state.omega = square_of(st) > 0 ? choose_omega(conjugate(dot_of(st)), sqrt(square_of(st)), s_norm) : ZERO;
    if (!state.halt) {
        global const scalar *from = CORRECTION(state.current);
        global scalar *to = CORRECTION(state.current = !state.best);

        EACH (i, n) {
            scalar residual = multiply_add(-state.omega, t[i], r[i]);

            sums = add_terms(sums, shadow[i], residual);
            to[i] = multiply_add(state.omega, ms[i], multiply_add(state.alpha, mp[i], from[i]));
            r[i] = residual;
        }
    }
    leave_part(sums, parts, &exchange);
    pass_on(state, &states[AT(0)], progress);
}

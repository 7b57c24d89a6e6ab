/* Preconditioned conjugate gradients, between the products q = A p and z = M r.
 *
 * Mapping   a work-group a share of the vectors
 * Limits    A and M are Hermitian and definite, of either sign
 */
#include "solver/state.cl"

/* alpha = rho / p^H q;  r -= alpha q */
TEAM_KERNEL descend(CYCLE, SUMS(pq), global const scalar *restrict q, global scalar *restrict r,
                    global sum_pair *restrict parts)
{
    local struct exchange exchange;
    struct state state = states[AT(1)];
    sum_pair sums = 0;

    state.alpha = divide_or_halt(&state, state.rho, from_real(real_part(dot_of(TOTAL(pq, &exchange)))));
    if (!state.halt)
        EACH (i, n) {
            r[i] -= real_part(state.alpha) * q[i];
            sums += pair_of(ZERO, square(r[i]));
        }
    leave_part(sums, parts, &exchange);
    pass_on(state, &states[AT(0)], progress);
}

/* d += alpha p;  beta = r^H z / rho;  p = z + beta p. The correction moves here, where p is read anyway. */
TEAM_KERNEL turn(CYCLE, SUMS(rr), SUMS(rz), global const scalar *restrict z, global scalar *restrict p, CORRECTIONS)
{
    local struct exchange exchange;
    struct state state = states[AT(0)];
    real norm = sqrt(square_of(TOTAL(rr, &exchange))), rho = real_part(dot_of(TOTAL(rz, &exchange)));
    real alpha = real_part(state.alpha), beta = rho / real_part(state.rho);

    if (!state.halt) {
        global const scalar *from = CORRECTION(state.current);
        global scalar *to = CORRECTION(state.current = !state.best);

        EACH (i, n) {
            scalar direction = p[i], correction = from[i], preconditioned = z[i];

            to[i] = correction + alpha * direction;
            p[i] = preconditioned + beta * direction;
        }
    }
    judge(&state, norm, progress);
    if (!state.halt && rho == 0)
        state.halt = BROKE_DOWN;
    state.rho = from_real(rho);
    pass_on(state, &states[AT(1)], progress);
}

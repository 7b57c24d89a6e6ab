/* The body of cxsparse.c for one scalar type. It is included twice, with these defined:
 *   SCALAR       double or double complex
 *   MATRIX, SYMBOLIC, NUMERIC   CXSparse's types for it
 *   CS(name)     CXSparse's function for it
 *   TYPED(name)  our function for it
 */

/* x = T^-1 x or T^-H x, where T is R, L U or L L^H. The permutations around T do not change its norm. */
static void TYPED(solve_factors)(const NUMERIC *factors, enum factorization kind, bool adjoint, SCALAR *x)
{
    if (kind == FACTOR_CHOLESKY) {
        CS(lsolve)(factors->L, x);
        CS(ltsolve)(factors->L, x);
    } else if (adjoint) {
        CS(utsolve)(factors->U, x);
        if (kind == FACTOR_LU)
            CS(ltsolve)(factors->L, x);
    } else {
        if (kind == FACTOR_LU)
            CS(lsolve)(factors->L, x);
        CS(usolve)(factors->U, x);
    }
}

/* ||T^-1||_2 from below, by inverse iteration. */
static double TYPED(inverse_norm)(const NUMERIC *factors, enum factorization kind, int32_t n, SCALAR *x)
{
    size_t parts = (size_t)n * (sizeof *x == sizeof(double) ? 1 : 2);
    double norm;

    for (int32_t k = 0; k < n; k++)
        x[k] = pseudorandom(k);
    norm = norm_of_parts((const double *)x, parts);
    for (int step = 0; step < INVERSE_ITERATIONS && isfinite(norm); step++) {
        for (int32_t k = 0; k < n; k++)
            x[k] /= norm;
        TYPED(solve_factors)(factors, kind, step % 2, x);
        norm = norm_of_parts((const double *)x, parts);
    }
    return isfinite(norm) ? norm : INFINITY;
}

/* x = T^-1 Q^H P e, with Q = I for LU and Cholesky; x is zero on entry. */
static void TYPED(solve_target)(const SYMBOLIC *analysis, const NUMERIC *factors, enum factorization kind,
                                const struct local *local, SCALAR *x)
{
    const int *row_place = kind == FACTOR_LU ? factors->pinv : analysis->pinv;

    if (local->target < 0)
        return;
    x[row_place ? row_place[local->target] : local->target] = 1;
    for (int32_t k = 0; kind == FACTOR_QR && k < local->unknowns; k++)
        CS(happly)(factors->L, k, factors->B[k], x);
    TYPED(solve_factors)(factors, kind, false, x);
}

static clspai_status TYPED(solve)(struct log *log, const struct local *local, enum factorization kind,
                                  double complex *y, double *inverse_norm)
{
    int32_t n = local->unknowns, entries = local->start[n];
    MATRIX c = {.nzmax = entries, .m = local->equations, .n = n, .p = local->start, .i = local->equation, .nz = -1};
    SYMBOLIC *analysis = NULL;
    NUMERIC *factors = NULL;
    SCALAR *x = NULL;
    clspai_status status;

    TRY(allocate(log, &c.x, entries));
    TRY(allocate(log, &x, (size_t)local->equations + (size_t)n));
    for (int32_t p = 0; p < entries; p++)
        c.x[p] = (SCALAR)local->value[p];
    errno = 0;
    analysis = kind == FACTOR_CHOLESKY ? CS(schol)(ordering(local, kind), &c)
                                       : CS(sqr)(ordering(local, kind), &c, kind == FACTOR_QR);
    if (analysis && kind == FACTOR_QR)
        factors = CS(qr)(&c, analysis);
    else if (analysis)
        factors = kind == FACTOR_LU ? CS(lu)(&c, analysis, 1) : CS(chol)(&c, analysis);
    /* CXSparse answers NULL both to a singular or indefinite matrix and to a failed malloc. */
    if (!factors && (!analysis || kind == FACTOR_QR || errno == ENOMEM))
        FAIL(log, CLSPAI_ERROR_MEMORY, "out of host memory solving a row of %d entries with CXSparse", n);
    if (factors) {
        TYPED(solve_target)(analysis, factors, kind, local, x);
        for (int32_t k = 0; k < n; k++)
            y[analysis->q ? analysis->q[k] : k] = x[kind == FACTOR_CHOLESKY && analysis->pinv ? analysis->pinv[k] : k];
        *inverse_norm = TYPED(inverse_norm)(factors, kind, n, x);
    }
done:
    CS(nfree)(factors);
    CS(sfree)(analysis);
    free(x);
    free(c.x);
    return status;
}

#undef SCALAR
#undef MATRIX
#undef SYMBOLIC
#undef NUMERIC
#undef CS
#undef TYPED

// What clspai_eigen.h promises. Prints each line that does not hold.
#include <Eigen/IterativeLinearSolvers>
#include <clspai_eigen.h>
#include <iostream>

namespace
{

int failures = 0;

void check(bool holds, int line)
{
    if (!holds)
        std::cout << "line " << line << '\n';
    failures += holds ? 0 : 1;
}
#define CHECK(condition) check(condition, __LINE__)

const int order = 40;

/* Not compressed, as insert leaves it. */
template <typename Scalar> Eigen::SparseMatrix<Scalar> tridiagonal(Scalar below, Scalar on, Scalar above, int n = order)
{
    Eigen::SparseMatrix<Scalar> a(n, n);

    for (int i = 0; i < n; i++) {
        a.insert(i, i) = on;
        if (i > 0)
            a.insert(i, i - 1) = below, a.insert(i - 1, i) = above;
    }
    return a;
}

template <typename Object> bool failed(const Object &object, const char *cause)
{
    return object.info() != Eigen::Success && object.lastErrorMessage().find(cause) != std::string::npos;
}

void a_solver_takes_columns_guesses_and_new_values_and_outlives_wrong_calls()
{
    const auto a = tridiagonal(-1.5, 3.0, -0.5), other = tridiagonal(-0.5, 4.0, -2.0);
    const Eigen::MatrixXd right = Eigen::MatrixXd::Random(order, 3), b = a * right;
    clspai::Solver<double> solver;

    CHECK(solver.solve(b).hasNaN() && failed(solver, "compute must come"));
    solver.set("method", "jacobi").compute(a).setTolerance(1e-12);
    CHECK(solver.solve(b).isApprox(right, 1e-10) && solver.error() <= 1e-12 && solver.iterations() > 1);
    CHECK(solver.solveWithGuess(b, right).isApprox(right) && solver.iterations() == 0);
    CHECK(solver.solve(b.topRows(7)).hasNaN() && failed(solver, "b has 7 rows"));
    CHECK(solver.solveWithGuess(b, right.leftCols(1)).hasNaN() && failed(solver, "shape of b"));
    CHECK(failed(solver.factorize(tridiagonal(-1.0, 3.0, -1.0, 5)), "pattern"));
    CHECK(solver.factorize(other).solve(other * right).isApprox(right, 1e-10) && solver.info() == Eigen::Success);
    CHECK(solver.setMaxIterations(1).solve(b).allFinite() && solver.info() == Eigen::NoConvergence);
    CHECK(solver.set("power", -1).compute(a).solve(b).hasNaN() && failed(solver, "--power takes"));
}

void one_triangle_stands_for_a_hermitian_matrix()
{
    using Complex = std::complex<float>;
    const auto a = tridiagonal(Complex(-1, 0.5), Complex(3), Complex(-1, -0.5));
    const Eigen::SparseMatrix<Complex> upper = a.triangularView<Eigen::Upper>();
    const Eigen::VectorXcf right = Eigen::VectorXcf::Random(order);
    clspai::Solver<Complex, Eigen::Upper> solver;

    CHECK(solver.set("method", "jacobi").compute(upper).solve(a * right).isApprox(right, 1e-3F));
}

void a_preconditioner_is_fitted_again_and_says_what_it_refuses()
{
    const auto a = tridiagonal(-1.0, 2.0, -1.0);
    const Eigen::VectorXd b = Eigen::VectorXd::Ones(order);
    clspai::Preconditioner<double> m;

    m.set("method", "fsai").set("power", order).compute(a);
    CHECK((a * m.solve(b)).isApprox(b, 1e-9));
    CHECK((a * m.factorize(2 * a).solve(b)).isApprox(b / 2, 1e-9));
    CHECK(m.compute(tridiagonal(-1.0, 3.0, -2.0)).solve(b).hasNaN() && failed(m, "fsai needs a symmetric"));
}

} // namespace

int main()
{
    a_solver_takes_columns_guesses_and_new_values_and_outlives_wrong_calls();
    one_triangle_stands_for_a_hermitian_matrix();
    a_preconditioner_is_fitted_again_and_says_what_it_refuses();
    return failures;
}

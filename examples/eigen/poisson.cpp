// Solves a Poisson problem twice: by Eigen's CG with clspai's M, and wholly on the device.
#include <Eigen/IterativeLinearSolvers>
#include <clspai_eigen.h>
#include <iostream>

int main()
{
    const int side = 30, n = side * side;
    Eigen::SparseMatrix<double> a(n, n);

    a.reserve(Eigen::VectorXi::Constant(n, 5));
    for (int i = 0; i < n; i++) {
        a.insert(i, i) = 4;
        if (i % side > 0)
            a.insert(i, i - 1) = -1, a.insert(i - 1, i) = -1;
        if (i >= side)
            a.insert(i, i - side) = -1, a.insert(i - side, i) = -1;
    }
    const Eigen::VectorXd b = Eigen::VectorXd::Ones(n);

    Eigen::ConjugateGradient<Eigen::SparseMatrix<double>, Eigen::Lower | Eigen::Upper, clspai::Preconditioner<double>>
        cg(a);
    const Eigen::VectorXd x = cg.setTolerance(1e-8).solve(b);

    clspai::Solver<double> solver(a);
    const Eigen::VectorXd y = solver.solve(b);

    if (cg.info() != Eigen::Success || solver.info() != Eigen::Success) {
        std::cerr << cg.preconditioner().lastErrorMessage() << '\n' << solver.lastErrorMessage() << '\n';
        return 1;
    }
    std::cout << "Eigen's CG: " << cg.iterations() << " iterations, residual " << (b - a * x).norm() / b.norm() << '\n';
    std::cout << "clspai: " << solver.iterations() << " iterations, residual " << (b - a * y).norm() / b.norm() << '\n';
    return 0;
}

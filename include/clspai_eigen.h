/* clspai for Eigen: a preconditioner for Eigen's iterative solvers, and a solver that runs on the device.
 *
 * As in Eigen, nothing throws: info() tells how the last call went, and lastErrorMessage() why. What a failed call
 * should have computed is NaN. Warnings go to standard error. An object belongs to one thread at a time.
 */
#ifndef CLSPAI_EIGEN_H
#define CLSPAI_EIGEN_H

#include "clspai.h"

#include <Eigen/SparseCore>
#include <complex>
#include <cstdio>
#include <limits>
#include <memory>
#include <string>

namespace clspai
{
namespace detail
{

template <typename T> using Handle = std::unique_ptr<T, void (*)(T *)>;

constexpr clspai_scalar scalarOf(const double * /*unused*/)
{
    return CLSPAI_DOUBLE;
}
constexpr clspai_scalar scalarOf(const float * /*unused*/)
{
    return CLSPAI_FLOAT;
}
constexpr clspai_scalar scalarOf(const std::complex<double> * /*unused*/)
{
    return CLSPAI_COMPLEX_DOUBLE;
}
constexpr clspai_scalar scalarOf(const std::complex<float> * /*unused*/)
{
    return CLSPAI_COMPLEX_FLOAT;
}

/* What a preconditioner and a solver share. `Derived` has create, refresh, drop and exists. */
template <typename Derived, typename Scalar, int UpLo> class Base
{
  public:
    using Columns = Eigen::Matrix<Scalar, Eigen::Dynamic, Eigen::Dynamic>;

    Eigen::Index rows() const
    {
        return m_order;
    }
    Eigen::Index cols() const
    {
        return m_order;
    }
    Eigen::ComputationInfo info() const
    {
        return m_info;
    }
    const std::string &lastErrorMessage() const
    {
        return m_message;
    }

    /* For the calls of clspai.h. */
    clspai_context *context() const
    {
        return m_context.get();
    }
    clspai_options *options() const
    {
        return m_options.get();
    }

    /* A flag of the command line, without its dashes, for the next compute. A wrong one fails that call too. */
    Derived &set(const std::string &name, const std::string &value = "true")
    {
        return configure(clspai_options_set(context(), options(), name.c_str(), value.c_str()));
    }
    Derived &set(const std::string &name, double value)
    {
        return configure(clspai_options_set_real(context(), options(), name.c_str(), value));
    }

    /* "gpu", "cpu", an index or part of a name; before the first compute. */
    Derived &setDevice(const std::string &choice)
    {
        return configure(clspai_context_open_device(context(), choice.c_str()));
    }

    /* M depends on A's values, so this only makes the next factorize start anew. */
    template <typename Matrix> Derived &analyzePattern(const Matrix & /*a*/)
    {
        self().drop();
        return self();
    }

    /* Builds M or, if there is one, fits it to new values on the same pattern. */
    template <typename Matrix> Derived &factorize(const Eigen::SparseMatrixBase<Matrix> &a)
    {
        const Handle<clspai_matrix> matrix = copy(a.derived());

        if (matrix && self().exists())
            succeeds(self().refresh(matrix.get()));
        else if (matrix && succeeds(self().create(matrix.get())))
            m_order = a.rows();
        return self();
    }

    template <typename Matrix> Derived &compute(const Eigen::SparseMatrixBase<Matrix> &a)
    {
        m_order = a.rows();
        return analyzePattern(a).factorize(a);
    }

  protected:
    Base()
    {
        clspai_context *context = nullptr;
        clspai_options *options = nullptr;

        clspai_context_create(&context);
        m_context.reset(context);
        clspai_context_set_notice_handler(
            context, [](void * /*data*/, const char *text) { std::fprintf(stderr, "clspai: %s\n", text); }, nullptr);
        clspai_options_create(context, &options);
        m_options.reset(options);
        clspai_options_set(context, options, "method", "auto");
        if (sizeof(typename Eigen::NumTraits<Scalar>::Real) == sizeof(float))
            clspai_options_set(context, options, "precision", "single");
    }

    bool fail(Eigen::ComputationInfo info, const std::string &message) const
    {
        m_info = info;
        m_message = message;
        return false;
    }

    bool succeeds(clspai_status status) const
    {
        if (status != CLSPAI_OK)
            return fail(status == CLSPAI_ERROR_UNSUITABLE ? Eigen::NumericalIssue : Eigen::InvalidInput,
                        clspai_context_message(context()));
        m_info = Eigen::Success;
        m_message.clear();
        return true;
    }

    Derived &configure(clspai_status status)
    {
        if (status != CLSPAI_OK && !succeeds(status))
            m_wrongSetting = m_message;
        return self();
    }

    /* Whether b can be solved for. The cause of a compute that failed stays. */
    bool accepts(const Columns &b) const
    {
        if (!m_wrongSetting.empty())
            return fail(Eigen::InvalidInput, m_wrongSetting);
        if (!static_cast<const Derived *>(this)->exists())
            return m_info == Eigen::Success && fail(Eigen::InvalidInput, "compute must come before solve");
        return b.rows() == m_order || fail(Eigen::InvalidInput, "b has " + std::to_string(b.rows()) +
                                                                    " rows, but A has " + std::to_string(m_order));
    }

    static void spoil(Columns &x)
    {
        x.setConstant(std::numeric_limits<typename Eigen::NumTraits<Scalar>::Real>::quiet_NaN());
    }

  private:
    using Rows = Eigen::SparseMatrix<Scalar, Eigen::RowMajor, std::int64_t>;

    Derived &self()
    {
        return *static_cast<Derived *>(this);
    }

    /* Null after a failure. */
    template <typename Matrix> Handle<clspai_matrix> copy(const Matrix &a) const
    {
        Rows rows = a;
        clspai_matrix *matrix = nullptr;

        if (UpLo != (Eigen::Lower | Eigen::Upper) && rows.rows() == rows.cols())
            rows = Rows(rows.template selfadjointView < (UpLo & Eigen::Lower) ? Eigen::Lower : Eigen::Upper > ());
        rows.makeCompressed();
        if (m_wrongSetting.empty())
            succeeds(clspai_matrix_create(context(), rows.rows(), rows.cols(), CLSPAI_INT64, 0, rows.outerIndexPtr(),
                                          rows.innerIndexPtr(), scalarOf(rows.valuePtr()), rows.valuePtr(), &matrix));
        else
            fail(Eigen::InvalidInput, m_wrongSetting);
        return {matrix, clspai_matrix_destroy};
    }

    Handle<clspai_context> m_context{nullptr, clspai_context_destroy};
    Handle<clspai_options> m_options{nullptr, clspai_options_destroy};
    Eigen::Index m_order = 0;
    std::string m_wrongSetting;
    mutable Eigen::ComputationInfo m_info = Eigen::Success;
    mutable std::string m_message;
};

} // namespace detail

/* For Eigen::ConjugateGradient, BiCGSTAB, GMRES and MINRES. With UpLo of Eigen::Lower or Eigen::Upper, A is Hermitian
 * and only that triangle is read. */
template <typename Scalar, int UpLo = Eigen::Lower | Eigen::Upper>
class Preconditioner : public detail::Base<Preconditioner<Scalar, UpLo>, Scalar, UpLo>
{
    using Base = detail::Base<Preconditioner, Scalar, UpLo>;
    friend Base;

  public:
    Preconditioner() = default;
    Preconditioner(Preconditioner &&) = delete;

    template <typename Matrix> explicit Preconditioner(const Eigen::SparseMatrixBase<Matrix> &a)
    {
        this->compute(a);
    }

    /* M b */
    template <typename Rhs> Eigen::Matrix<Scalar, Eigen::Dynamic, Rhs::ColsAtCompileTime> solve(const Rhs &b) const
    {
        typename Base::Columns x = b;
        bool isSound = this->accepts(x);

        for (Eigen::Index k = 0; k < x.cols() && isSound; k++)
            isSound = this->succeeds(clspai_preconditioner_apply(m_m.get(), CLSPAI_PLAIN, detail::scalarOf(x.data()),
                                                                 x.col(k).data(), x.col(k).data()));
        if (!isSound)
            Base::spoil(x);
        return x;
    }

  private:
    bool exists() const
    {
        return m_m != nullptr;
    }
    void drop()
    {
        m_m.reset();
    }
    clspai_status refresh(const clspai_matrix *a)
    {
        return clspai_preconditioner_refresh(m_m.get(), a);
    }
    clspai_status create(const clspai_matrix *a)
    {
        clspai_preconditioner *m = nullptr;
        const clspai_status status = clspai_preconditioner_create(this->context(), a, this->options(), &m);

        m_m.reset(m);
        return status;
    }

    detail::Handle<clspai_preconditioner> m_m{nullptr, clspai_preconditioner_destroy};
};

/* Keeps A, M and the work vectors on the device, and solves there. */
template <typename Scalar, int UpLo = Eigen::Lower | Eigen::Upper>
class Solver : public detail::Base<Solver<Scalar, UpLo>, Scalar, UpLo>
{
    using Base = detail::Base<Solver, Scalar, UpLo>;
    friend Base;

  public:
    Solver()
    {
        clspai_options *limits = nullptr;

        clspai_options_create(this->context(), &limits);
        m_limits.reset(limits);
    }
    Solver(Solver &&) = delete;

    template <typename Matrix> explicit Solver(const Eigen::SparseMatrixBase<Matrix> &a) : Solver()
    {
        this->compute(a);
    }

    /* These two hold from the next solve on. */
    Solver &setTolerance(double rtol)
    {
        return this->configure(clspai_options_set_real(this->context(), m_limits.get(), "rtol", rtol));
    }
    Solver &setMaxIterations(Eigen::Index count)
    {
        return this->configure(clspai_options_set_integer(this->context(), m_limits.get(), "max-iters", count));
    }

    /* b may have several columns, which are solved together. */
    template <typename Rhs> Eigen::Matrix<Scalar, Eigen::Dynamic, Rhs::ColsAtCompileTime> solve(const Rhs &b) const
    {
        return solveWithGuess(b, Base::Columns::Zero(b.rows(), b.cols()));
    }

    template <typename Rhs, typename Guess>
    Eigen::Matrix<Scalar, Eigen::Dynamic, Rhs::ColsAtCompileTime> solveWithGuess(const Rhs &b, const Guess &x0) const
    {
        typename Base::Columns x = x0;

        if (!solveInto(b, x)) {
            x.resize(b.rows(), b.cols());
            Base::spoil(x);
        }
        return x;
    }

    /* Of the last solve's worst column. */
    Eigen::Index iterations() const
    {
        return m_report ? static_cast<Eigen::Index>(clspai_report_number(report(), "iterations")) : 0;
    }
    double error() const
    {
        return clspai_report_number(report(), "relative_residual");
    }

    /* The keys of `clspai solve --json`, for clspai_report_number and clspai_report_text. Null if the solve failed. */
    const clspai_report *report() const
    {
        return m_report.get();
    }

  private:
    bool solveInto(const typename Base::Columns &b, typename Base::Columns &x) const
    {
        clspai_report *result = nullptr;

        m_report.reset();
        if (!this->accepts(b))
            return false;
        if (x.rows() != b.rows() || x.cols() != b.cols())
            return this->fail(Eigen::InvalidInput, "the guess must have the shape of b");
        if (!this->succeeds(clspai_solver_solve(m_solver.get(), m_limits.get(), b.cols(), detail::scalarOf(b.data()),
                                                b.data(), x.data(), &result)))
            return false;
        m_report.reset(result);
        if (clspai_report_number(result, "converged") != 1)
            this->fail(Eigen::NoConvergence, clspai_report_text(result, "outcome"));
        return true;
    }

    bool exists() const
    {
        return m_solver != nullptr;
    }
    void drop()
    {
        m_solver.reset();
    }
    clspai_status refresh(const clspai_matrix *a)
    {
        return clspai_solver_refresh(m_solver.get(), a, 0);
    }
    clspai_status create(const clspai_matrix *a)
    {
        clspai_solver *solver = nullptr;
        const clspai_status status = clspai_solver_create(this->context(), a, nullptr, this->options(), &solver);

        m_solver.reset(solver);
        return status;
    }

    detail::Handle<clspai_solver> m_solver{nullptr, clspai_solver_destroy};
    detail::Handle<clspai_options> m_limits{nullptr, clspai_options_destroy};
    mutable detail::Handle<clspai_report> m_report{nullptr, clspai_report_destroy};
};

} // namespace clspai

#endif

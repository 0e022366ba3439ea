#include "solvers/omp/fit.hpp"

#include "linalg/vectors.hpp"
#include "solvers/lasso/newton.hpp"
#include "solvers/omp/omp_basis.hpp"

namespace stela::omp {
namespace {

using V = Vectors<double>;

class ProjectingFit final : public Fit {
 public:
  explicit ProjectingFit(const Problem& problem)
      : Fit(problem),
        basis_(problem.a),
        unprepared_(problem.a.cols()),
        projections_(problem.width()) {}

  void start(Signal& signal) override {
    signal_ = &signal;
    std::ranges::copy(inverse_norms_, eligible_.begin());
    std::ranges::copy(inverse_norms_, unprepared_.begin());
    basis_.clear();
    atoms_ = 0;
    for (std::vector<double>& column : projections_) column.clear();
    misfit_ = measured_ = 2 * signal.energy;
  }

  void add(size_t first) override {
    // Until the basis has so many columns, reading it takes too little time to plan ahead.
    constexpr size_t kSmallBasis = 10;
    if (basis_.size() >= kSmallBasis && !basis_.is_prepared(first)) plan_ahead();
    const size_t end = first + problem_.group();
    for (size_t col = first; col < end; ++col) eligible_[col] = unprepared_[col] = 0;
    for (size_t col = first; col < end && basis_.add(col); ++col) {
      for (std::vector<double>& column : projections_) column.push_back(0);
      project_out(basis_.size() - 1);
      atoms_ += col == first ? 1 : 0;
    }
  }

  size_t atoms() const override { return atoms_; }

  /// Subtraction has lost half of its digits by the time the misfit has fallen so far. Then it is
  /// measured anew, and what rounding has left of the chosen atoms is projected out.
  double misfit() override {
    constexpr double kHalfTheDigits = 1e-8;
    if (misfit_ >= kHalfTheDigits * measured_) return misfit_;
    estimate();
    refresh(problem_, *signal_);
    misfit_ = measured_ = lasso::misfit(*signal_);
    for (size_t i = 0; i < basis_.size(); ++i) project_out(i);
    return misfit_;
  }

  void estimate() override {
    for (size_t col = 0; col < projections_.size(); ++col) {
      basis_.solve(projections_[col], signal_->x.column(col));
    }
  }

 private:
  void project_out(size_t i) {
    const Vector<>& image = basis_.image(i);
    const size_t chosen = basis_.chosen(i);
    for (size_t col = 0; col < projections_.size(); ++col) {
      const std::span correlation = signal_->correlation.column(col);
      const double projection = correlation[chosen] / image[chosen];
      V::combine(1, correlation, -projection, image, correlation);
      misfit_ -= projection * projection;
      projections_[col][i] += projection;
    }
  }

  /// The atoms that correlate best now are likely to be chosen soon.
  void plan_ahead() {
    std::array<size_t, 4> likely{};
    for (size_t k = 0; k < likely.size();) {
      const size_t first = problem_.group() * best_of(*signal_, unprepared_).coefficient;
      for (size_t col = first; col < first + problem_.group(); ++col) {
        likely[k++] = col;
        unprepared_[col] = 0;
      }
    }
    basis_.prepare(likely);
  }

  Signal* signal_ = nullptr;
  OmpBasis basis_;
  size_t atoms_ = 0;
  Vector<> unprepared_;  // as eligible_, but also zero for the atoms that the basis has prepared
  std::vector<std::vector<double>> projections_;  // Qᵀb, for each column
  double misfit_ = 0;
  double measured_ = 0;  // the misfit when it was last computed from a residual
};

class RefittingFit final : public Fit {
 public:
  explicit RefittingFit(const Problem& problem) : Fit(problem), sub_(problem) {}

  void start(Signal& signal) override {
    signal_ = &signal;
    std::ranges::copy(inverse_norms_, eligible_.begin());
    keep({});
  }

  /// An atom that x ≥ 0 brings back to zero is dropped, and may be chosen again (Nguyen, Idier,
  /// Soussen and Djermoune, 2019).
  void add(size_t first) override {
    std::fill_n(&eligible_[first], problem_.group(), 0);
    sub_.extend({&first, 1});
    sub_.load(*signal_, 0, 0);
    newton_.solve(sub_);
    sub_.store(*signal_);
    update_correlations(problem_, {&signal_, 1});
    const std::vector<size_t> nonzero = lasso::support(signal_->x, problem_.group());
    if (nonzero.size() == sub_.size()) return;
    for (const size_t j : sub_.columns) {
      if (j < first || j >= first + problem_.group()) eligible_[j] = inverse_norms_[j];
    }
    keep(nonzero);
  }

  size_t atoms() const override { return sub_.size(); }
  double misfit() override { return lasso::misfit(*signal_); }
  void estimate() override {}

 private:
  void keep(std::span<const size_t> atoms) {
    sub_.clear();
    newton_.clear();
    sub_.extend(atoms);
    for (const size_t j : sub_.columns) eligible_[j] = 0;
  }

  Signal* signal_ = nullptr;
  lasso::Subproblem sub_;
  lasso::Newton newton_;
};

}  // namespace

Fit::Fit(const Problem& problem)
    : problem_(problem), inverse_norms_(problem.a.cols()), eligible_(problem.a.cols()) {
  for (size_t j = 0; j < problem.a.cols(); ++j) {
    inverse_norms_[j] = problem.a.norms()[j] > 0 ? 1 / problem.a.norms()[j] : 0;
  }
}

Peak Fit::best_of(const Signal& signal, std::span<const double> weights) const {
  const Domain domain = domain_of(problem_.group(), problem_.penalty.is_bounded());
  if (problem_.width() == 1) return weighted_peak(signal.correlation.column(0), weights, domain);
  const Peak peak = weighted_peak(group_norms(signal.correlation, domain), weights, Domain::real);
  return {peak.value, peak.coefficient / problem_.group()};
}

std::unique_ptr<Fit> projecting_fit(const Problem& problem) {
  return std::make_unique<ProjectingFit>(problem);
}

std::unique_ptr<Fit> refitting_fit(const Problem& problem) {
  return std::make_unique<RefittingFit>(problem);
}

}  // namespace stela::omp

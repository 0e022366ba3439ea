#include "model/operator.hpp"

#include <cfloat>
#include <cmath>
#include <format>
#include <utility>

#include "base/error.hpp"
#include "model/derived.hpp"

namespace stela {
namespace {

/// Above so many entries, writing an operator out takes more memory and time than any method is
/// worth that needs it.
constexpr double kMostDenseEntries = 1 << 26;

double entries_of(const Operator& a) {
  return static_cast<double>(a.rows()) * static_cast<double>(a.cols());
}

double root_mean_square(std::span<const double> values) {
  const double unit = std::max(std::ranges::max(values), DBL_MIN);
  double sum = 0;
  for (const double value : values) sum += (value / unit) * (value / unit);
  return unit * std::sqrt(sum / static_cast<double>(values.size()));
}

}  // namespace

struct Operator::State {
  std::shared_ptr<const OperatorKind> kind;

  Lazy<Operator> written_out;
  Lazy<std::vector<double>> norms;
  Lazy<std::vector<double>> scales;
  Lazy<double> spectral_norm;
  Lazy<double> coherence;
  Lazy<Operator> normalized;
  Lazy<std::unique_ptr<Columns>> own_columns;
  Lazy<std::unique_ptr<Columns>> product_columns;
  std::tuple<Lazy<std::unique_ptr<Spectrum<float>>>, Lazy<std::unique_ptr<Spectrum<double>>>>
      spectra;

  const Columns* cheap_columns() const {
    return own_columns.get([&] { return kind->columns(); }).get();
  }
  const Operator& as_dense() const {
    return written_out.get([&] { return Operator(kind->entries(), kind->shape().group == 2); });
  }
};

Operator::Operator(std::shared_ptr<const OperatorKind> kind) : state_(std::make_shared<State>()) {
  state_->kind = std::move(kind);
}

const OperatorKind& Operator::kind() const { return *state_->kind; }
size_t Operator::rows() const { return kind().shape().rows; }
size_t Operator::cols() const { return kind().shape().cols; }
size_t Operator::group() const { return kind().shape().group; }
std::string Operator::shape() const { return Layout{rows(), cols()}.shape(); }

template <class T>
void Operator::apply(ConstView<T> x, View<T> out, ConstView<T> base, double weight) const {
  kind().multiply(Product<T>{Transpose::no, x, out, base, static_cast<T>(weight)});
}

template <class T>
void Operator::adjoint(ConstView<T> r, View<T> out, ConstView<T> base, double weight) const {
  kind().multiply(Product<T>{Transpose::yes, r, out, base, static_cast<T>(weight)});
}

std::span<const double> Operator::norms() const {
  if (!is_large()) return dense().norms();
  return state_->norms.get([&] { return kind().norms(); });
}

double Operator::spectral_norm() const {
  if (const std::optional<double> norm = kind().row_norm()) return *norm;
  if (!is_large()) return dense().spectral_norm();
  return state_->spectral_norm.get([&] { return bound_spectral_norm(*this); });
}

double Operator::coherence() const {
  if (!is_large()) return dense().coherence();
  return state_->coherence.get([&] { return sample_coherence(*this); });
}

Operator Operator::scaled(double factor) const {
  const std::optional<Operator> own = kind().scaled(std::vector(cols(), factor));
  return own ? *own : scaled_by_products(*this, factor);
}

Operator Operator::restricted(std::span<const size_t> cols) const {
  const std::optional<Operator> own = kind().restricted(cols);
  return own ? *own : restricted_by_products(*this, cols);
}

std::span<const double> Operator::scales() const {
  if (!is_large() || kind().has_column_units()) return norms();
  return state_->scales.get([&] {
    const double filled = std::sqrt(static_cast<double>(rows()) / static_cast<double>(cols()));
    return std::vector(
        cols(), has_orthogonal_rows() ? spectral_norm() * filled : root_mean_square(norms()));
  });
}

const Operator& Operator::normalized() const {
  return state_->normalized.get([&] {
    if (!is_large()) return Operator(dense().normalized());
    std::vector<double> factors(std::from_range, scales());
    for (double& factor : factors) factor = factor > DBL_MIN ? 1 / factor : 0;
    if (kind().has_column_units()) return *kind().scaled(factors);
    // The result may hold what it scales, and this state holds the result. So it scales a twin.
    const Operator twin(state_->kind);
    if (!has_orthogonal_rows())
      twin.state_->norms.get([&] { return std::vector(std::from_range, norms()); });
    return twin.scaled(factors[0]);
  });
}

bool Operator::offers(Offer offer) const {
  const bool fits = !is_large() || entries_of(*this) <= kMostDenseEntries;
  switch (offer) {
    case Offer::products:
      return true;
    case Offer::columns:
      return !is_large() || state_->cheap_columns() != nullptr;
    case Offer::spectrum:
      return fits || has_orthogonal_rows();
    case Offer::dense:
      return fits;
  }
  std::unreachable();
}

void Operator::require(Offer offer, std::string_view method) const {
  if (offers(offer)) return;
  const std::string reason =
      offer == Offer::columns
          ? std::format(
                "single columns of A, and each one of this {} operator costs a whole transform",
                shape())
          : std::format("A as a dense matrix, which at {} would take {:.3g} GB", shape(),
                        entries_of(*this) * 8e-9 * static_cast<double>(group()));
  throw UsageError(
      std::format("{} needs {}; auto and the LASSO solvers take any operator", method, reason));
}

bool Operator::is_large() const {
  return kind().dense() == nullptr && entries_of(*this) > kSmallEntries;
}

bool Operator::has_orthogonal_rows() const { return kind().row_norm().has_value(); }

std::optional<Shifts> Operator::shifts() const { return kind().shifts(); }

const Columns& Operator::columns() const {
  if (!is_large() && kind().dense() == nullptr) return state_->as_dense().columns();
  if (const Columns* cheap = state_->cheap_columns()) return *cheap;
  return *state_->product_columns.get(
      [&] { return std::make_unique<ProductColumns>(kind(), norms()); });
}

template <class T>
const Spectrum<T>& Operator::spectrum() const {
  return *std::get<Lazy<std::unique_ptr<Spectrum<T>>>>(state_->spectra).get([&] {
    return has_orthogonal_rows() ? spectrum_of<T>(kind()) : spectrum_of<T>(dense());
  });
}

const Dictionary& Operator::dense() const {
  if (const Dictionary* own = kind().dense()) return *own;
  require(Offer::dense, "this");
  return state_->as_dense().dense();
}

template void Operator::apply(ConstView<float>, View<float>, ConstView<float>, double) const;
template void Operator::apply(ConstView<double>, View<double>, ConstView<double>, double) const;
template void Operator::adjoint(ConstView<float>, View<float>, ConstView<float>, double) const;
template void Operator::adjoint(ConstView<double>, View<double>, ConstView<double>, double) const;
template const Spectrum<float>& Operator::spectrum() const;
template const Spectrum<double>& Operator::spectrum() const;

}  // namespace stela

#include "model/dictionary.hpp"

#include <cblas.h>

#include <cfloat>
#include <cmath>
#include <tuple>

#include "base/blas.hpp"
#include "base/error.hpp"
#include "base/lazy.hpp"
#include "base/threads.hpp"
#include "linalg/factor.hpp"

namespace stela {

struct Dictionary::State {
  Array given;
  size_t group = 1;
  double cutoff = 0;  // singular values below this fraction of the largest are rounding error

  Lazy<Array> entries;
  Lazy<Matrix<double>> embedding;
  Lazy<std::vector<double>> norms;
  Lazy<Dictionary> normalized;
  Lazy<Array> pinv;
  Lazy<double> spectral_norm;
  Lazy<double> coherence;
  std::tuple<Lazy<PackedMatrix<float>>, Lazy<PackedMatrix<double>>> forward, backward;
};

Dictionary::Dictionary(Array a, bool complex_signals) : state_(std::make_shared<State>()) {
  if (a.rows() == 0 || a.cols() == 0) throw Error("the dictionary is empty");
  state_->group = complex_signals ? 2 : a.layout().group();
  // The SVD runs in float64. Rounding the entries to float32 moves a singular value by at most
  // ε·‖A‖_F, which is at most ε·√rank times the largest.
  const double rounded = std::sqrt(static_cast<double>(std::min(a.rows(), a.cols()))) * FLT_EPSILON;
  state_->cutoff = std::max(static_cast<double>(std::max(a.rows(), a.cols())) * DBL_EPSILON,
                            a.precision() == Precision::f32 ? rounded : 0);
  state_->given = std::move(a);
}

const Array& Dictionary::array() const { return state_->given; }

size_t Dictionary::group() const { return state_->group; }

const Array& Dictionary::entries() const {
  return state_->entries.get([&] { return array().as(Precision::f64, array().complex()); });
}

View<const double> Dictionary::matrix() const {
  if (group() == 1) return entries().reals<double>();
  return state_->embedding.get([&] { return embed(entries(), group()); });
}

std::span<const double> Dictionary::norms() const {
  return state_->norms.get([&] {
    const BlasScope blas;
    std::vector<double> norms(cols());
    parallel_blocks(cols(), divide_up(1 << 16, rows()), [&](size_t first, size_t count) {
      const Array block = array().columns(first, count).as(Precision::f64, array().complex());
      const View<double> a = block.reals<double>();
      for (size_t col = 0; col < count; ++col)
        norms[first + col] = cblas_dnrm2(static_cast<int>(a.rows), &a(0, col), 1);
    });
    return norms;
  });
}

Dictionary Dictionary::scaled(std::span<const double> factors) const {
  Dictionary result(scale_columns(array(), factors), group() == 2);
  result.state_->cutoff = state_->cutoff;
  return result;
}

const Dictionary& Dictionary::normalized() const {
  return state_->normalized.get([&] {
    std::vector<double> factors;
    for (const double norm : norms()) factors.push_back(norm > DBL_MIN ? 1 / norm : 0);
    return scaled(factors);
  });
}

const Array& Dictionary::pinv() const {
  return state_->pinv.get([&] { return pseudoinverse(entries(), state_->cutoff); });
}

Factors Dictionary::factors() const { return singular_factors(entries(), state_->cutoff); }

double Dictionary::spectral_norm() const {
  return state_->spectral_norm.get([&] { return largest_singular_value(entries()); });
}

double Dictionary::coherence() const {
  return state_->coherence.get([&] {
    const Array& unit = normalized().entries();
    return largest_off_diagonal(unit, unit);
  });
}

template <class T>
const PackedMatrix<T>& Dictionary::forward(Transpose transpose) const {
  auto& packed = transpose == Transpose::no ? state_->forward : state_->backward;
  return std::get<Lazy<PackedMatrix<T>>>(packed).get(
      [&] { return PackedMatrix<T>(matrix(), transpose); });
}

template const PackedMatrix<float>& Dictionary::forward(Transpose) const;
template const PackedMatrix<double>& Dictionary::forward(Transpose) const;

}  // namespace stela

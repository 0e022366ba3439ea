#include "networks/problem.hpp"

#include "linalg/simd.hpp"
#include "linalg/single.hpp"
#include "linalg/vectors.hpp"
#include "networks/parameters.hpp"
#include "networks/weights.hpp"

namespace stela {
namespace {

/// Whether B·A is worth forming. With nonzeros in proportion to M, its sparse product overtakes
/// the dense product with B only while N is a small multiple of M. Its N² entries must also come
/// from memory, which AVX-512's dense product outruns sooner.
bool worth_composing(const Operator& a) {
  const size_t most_reals = simd_target() == "avx3" ? 2500 : 5000;
  return a.cols() <= 10 * a.rows() && a.cols() * a.group() <= most_reals;
}

/// The largest modulus off the diagonal.
template <class T>
double largest_off_diagonal(View<T> square) {
  const size_t group = square.rows / square.cols;
  Vector<T> others;
  double largest = 0;
  for (size_t col = 0; col < square.cols; ++col) {
    others.assign(square.column(col));
    std::fill_n(&others[col * group], group, 0);
    largest = std::max<double>(largest, Vectors<T>::max_norm(others, group));
  }
  return largest;
}

}  // namespace

Problem::Problem(const Operator& a, const Network& network, const Arrays& settings,
                 Precision precision)
    : unit_(a.normalized()), settings_(settings), precision_(precision) {
  const size_t group = a.group();
  const bool whiten = settings.contains(kWhitening);
  std::vector<double> scales(std::from_range, a.scales());
  if (whiten) {
    const Array matrix = whitening_matrix(unit_.dense(), numbers(settings.at(kWhitening)).front());
    whitener_.emplace(matrix, group);
    const Operator whitened(product(matrix, unit_.dense().entries()), group == 2);
    for (size_t col = 0; col < scales.size(); ++col) scales[col] *= whitened.scales()[col];
    unit_ = whitened.normalized();
  }
  for (const double scale : scales)
    to_user_.insert(to_user_.end(), group, scale > 0 ? 1 / scale : 0);
  for (const Parameter* parameter : parameters_in(settings, network)) {
    if (parameter->extent != Extent::modes) continue;
    const Array modes =
        Array::borrow({a.cols(), kModes}, numbers(settings, *parameter).data()).clone();
    modes_.emplace(LinearMap(modes.transposed(), group), LinearMap(modes, group));
  }
  if (network.is_matrix_free(a, whiten)) {
    forward_ = LinearMap(unit_, Transpose::no);
    return;
  }
  entries_ = unit_.dense().entries();
  if (group == 1) entries_ = entries_.as(precision, false);
  forward_ = LinearMap(entries_, group);
}

const Problem::Projection& Problem::projection(const Weighting& weighting) const {
  const std::lock_guard lock(mutex_);
  Projection& projection = projections_[&weighting];
  if (matrix_free() && projection.map.rows() == 0)
    projection.map = LinearMap(unit_, Transpose::yes);
  if (projection.map.rows() > 0) return projection;
  const Array matrix = projection.matrix = weighting.matrix(*this);
  if (worth_composing(unit_)) {
    projection.composed_matrix = matrix.precision() == Precision::f32
                                     ? single_product(matrix, entries_, weighting.hermitian)
                                     : product(matrix, unit_.dense().entries());
    projection.composed.emplace(projection.composed_matrix, unit_.group());
  }
  projection.map = LinearMap(matrix, unit_.group());
  return projection;
}

double Problem::coherence(const Weighting& weighting) const {
  const Projection& made = projection(weighting);
  return made.coherence.get([&] {
    if (made.composed)
      return made.composed_matrix.visit([](auto square) { return largest_off_diagonal(square); });
    if (&weighting == &kAdjoint) {
      const bool single = entries_ && entries_.precision() == Precision::f32;
      return single ? single_coherence(entries_) : unit_.coherence();
    }
    return largest_off_diagonal(adjoint_of(made.matrix), unit_.dense().entries());
  });
}

}  // namespace stela

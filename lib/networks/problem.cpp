#include "networks/problem.hpp"

#include "networks/weights.hpp"

namespace stela {
namespace {

/// Whether B·A is worth forming. With nonzeros in proportion to M, its sparse product overtakes
/// the dense product with B only while N is a small multiple of M.
bool worth_composing(const Dictionary& a) {
  constexpr size_t most_reals = 6000;
  return a.cols() <= 10 * a.rows() && a.cols() * a.group() <= most_reals;
}

}  // namespace

Problem::Problem(const Dictionary& dictionary, Precision precision, std::optional<double> whitening)
    : unit_(dictionary.normalized()), precision_(precision) {
  const size_t group = dictionary.group();
  std::vector<double> norms(dictionary.norms().begin(), dictionary.norms().end());
  if (whitening) {
    const Array matrix = whitening_matrix(unit_, *whitening);
    whitener_.emplace().assign(matrix, precision, group);
    const Dictionary whitened(product(matrix, unit_.entries()), group == 2);
    for (size_t col = 0; col < norms.size(); ++col) norms[col] *= whitened.norms()[col];
    unit_ = whitened.normalized();
  }
  for (const double norm : norms) to_user_.insert(to_user_.end(), group, norm > 0 ? 1 / norm : 0);
  forward_.assign(unit_.entries(), precision, group);
}

const Problem::Projection& Problem::projection(WeightsOf weights) const {
  const std::lock_guard lock(mutex_);
  Projection& projection = projections_[weights];
  if (!projection.matrix) {
    const Array matrix = weights(unit_);
    projection.map.assign(matrix, precision_, unit_.group());
    if (worth_composing(unit_)) {
      projection.composed.emplace().assign(product(matrix, unit_.entries()), precision_,
                                           unit_.group());
    }
    projection.matrix = matrix;
  }
  return projection;
}

}  // namespace stela

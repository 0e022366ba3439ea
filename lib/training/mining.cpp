#include "training/mining.hpp"

#include <numeric>

namespace stela {

HardExamples::HardExamples(Session& session, size_t pool_size, size_t round, size_t depth) {
  TrainingState& state = session.state();
  const size_t count = std::min(pool_size, session.data().size().value_or(pool_size));
  const size_t epoch = session.data().size().value_or(size_t{1} << 28);  // far from plain batches
  pool_ = session.data().training((state.stage + 1 + (round << 16)) * epoch, count);
  if (!state.now.priorities) {
    std::vector<double> priorities = session.at(state.current, depth).errors(pool_);
    for (size_t i = 0; i < count; ++i) {
      const double loss = priorities[i] * pool_.weights[i];
      priorities[i] = std::sqrt(std::isfinite(loss) ? std::max(loss, 1e-30) : 1);
    }
    state.now.priorities = list_of(count, 0);
    std::partial_sum(priorities.begin(), priorities.end(), numbers(state.now.priorities).begin());
  }
  cumulative_priority_ = numbers(state.now.priorities);
}

Sample HardExamples::draw(size_t count, Random& random) const {
  const std::span<const double> sums = cumulative_priority_;
  const double stride = sums.back() / static_cast<double>(count);
  std::vector<size_t> indices;
  for (size_t i = 0; i < count; ++i) {
    const double place = (static_cast<double>(i) + random.uniform()) * stride;
    indices.push_back(std::lower_bound(sums.begin(), sums.end() - 1, place) - sums.begin());
  }
  Sample sample = pool_.pick(indices);
  for (size_t i = 0; i < count; ++i) {
    sample.weights[i] *= stride / (sums[indices[i]] - (indices[i] > 0 ? sums[indices[i] - 1] : 0));
  }
  return sample;
}

}  // namespace stela

#include "solvers/subset.hpp"

#include <cstring>
#include <vector>

namespace stela {
namespace {

void put_column(const Array& from, size_t col, const Array& to, size_t place) {
  if (!to) return;
  std::memcpy(to.columns(place, 1).data(), from.columns(col, 1).data(), to.layout().column_bytes());
}

}  // namespace

void solve_some(const Method& method, std::span<const size_t> signals, const Batch& batch,
                const Array& x_hat, std::span<Outcome> outcomes) {
  if (signals.size() == outcomes.size()) return method.solve(batch, x_hat, outcomes);
  if (signals.empty()) return;
  Batch part{batch.b.pick(signals), {}, {}, {}};
  if (batch.probability) part.probability = batch.probability.pick(signals);
  if (batch.observer) {
    part.observer = [&](size_t i, size_t step, std::span<const double> x) {
      batch.observer(signals[i], step, x);
    };
  }
  const Array part_x = x_hat.pick(signals);
  std::vector<Outcome> part_outcomes(signals.size());
  method.solve(part, part_x, part_outcomes);
  for (size_t i = 0; i < signals.size(); ++i) {
    put_column(part_x, i, x_hat, signals[i]);
    put_column(part.probability, i, batch.probability, signals[i]);
    outcomes[signals[i]] = part_outcomes[i];
  }
}

}  // namespace stela

#include "solvers/bayes/regression.hpp"

#include <algorithm>
#include <utility>

#include "linalg/gathered.hpp"
#include "linalg/vectors.hpp"
#include "solvers/bayes/signal.hpp"

namespace stela::bayes {

Regression::Regression(const Columns& columns, Coefficient coefficient, size_t most)
    : columns_(columns),
      coefficient_(coefficient),
      most_(most),
      slots_(columns.cols(), kNoSlot),
      whole_x_(columns.cols()),
      residual_(columns.rows()) {}

void Regression::pose(View<const double> b) {
  b_ = b;
  matched_.reset(columns_.cols(), b.cols);
  columns_.correlate(column_list(b), column_list(matched_.view()));
  energy_ = energy_of(b);
}

void Regression::fetch(size_t col) {
  constexpr size_t kSpareEntries = 1 << 19;  // all of a small AᵀA
  const size_t room = (most_ + 2) * coefficient_.group + kSpareEntries / columns_.cols();
  size_t slot = kept_.size();
  if (slot < room) {
    kept_.emplace_back(columns_.cols());
    owners_.push_back(col);
    last_used_.push_back(0);
  } else {
    slot = std::ranges::min_element(last_used_) - last_used_.begin();
    slots_[std::exchange(owners_[slot], col)] = kNoSlot;
  }
  slots_[col] = static_cast<std::uint32_t>(slot);
  Vector<>& kept = kept_[slot];
  const double* const entries = columns_.gram_column(col, kept);
  if (entries != kept.begin()) std::copy_n(entries, kept.size(), kept.begin());
}

double Regression::misfit(std::span<const size_t> support, View<const double> x) {
  double sum = 0;
  for (size_t col = 0; col < b_.cols; ++col) {
    for (size_t i = 0; i < support.size(); ++i) whole_x_[support[i]] = x(i, col);
    columns_.apply(whole_x_, residual_);
    Vectors<double>::combine(1, b_.column(col), -1, residual_, residual_);
    sum += Vectors<double>::dot(residual_, residual_);
  }
  for (const size_t row : support) whole_x_[row] = 0;
  return sum;
}

}  // namespace stela::bayes

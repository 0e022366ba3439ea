#include "model/columns.hpp"

// What any operator can do through its products.
namespace stela {

void Columns::column(size_t col, std::span<double> out) const {
  Vector<> unit(cols());
  unit[col] = 1;
  apply(unit, out);
}

void Columns::gram(std::span<const size_t> left, std::span<const size_t> right,
                   View<double> out) const {
  Vector<> scratch(cols());
  for (size_t j = 0; j < right.size(); ++j) {
    const double* const whole = gram_column(right[j], scratch);
    for (size_t i = 0; i < left.size(); ++i) out(i, j) = whole[left[i]];
  }
}

const double* Columns::gram_column(size_t col, std::span<double> scratch) const {
  Vector<> atom(rows());
  column(col, atom);
  const double* const in = atom.begin();
  double* const out = scratch.data();
  correlate({&in, 1}, {&out, 1});
  return out;
}

}  // namespace stela

#include "metrics/least_squares.hpp"

#include <algorithm>
#include <cfloat>
#include <vector>

#include "linalg/factor.hpp"

namespace stela {

void refit_on_support(const Dictionary& dictionary, std::span<const double> b,
                      std::span<double> x) {
  const size_t group = dictionary.group();
  const std::span<const double> norms = dictionary.norms();
  std::vector<size_t> support;
  for (size_t i = 0; i < x.size(); ++i) {
    const size_t col = i / group;
    const bool nonzero = x[col * group] != 0 || x[col * group + group - 1] != 0;
    if (nonzero && norms[col] > 0) support.push_back(i);
  }
  std::fill(x.begin(), x.end(), 0);
  if (support.empty()) return;

  const View<const double> unit = dictionary.normalized().matrix();
  const Array atoms(Layout{b.size(), support.size()});
  for (size_t k = 0; k < support.size(); ++k) {
    copy(unit.columns(support[k], 1), atoms.reals<double>().columns(k, 1));
  }
  const double cutoff = static_cast<double>(std::max(b.size(), support.size())) * DBL_EPSILON;
  const Array fit = product(pseudoinverse(atoms, cutoff), Array::borrow({b.size(), 1}, b.data()));
  for (size_t k = 0; k < support.size(); ++k) {
    x[support[k]] = fit.reals<double>()(k, 0) / norms[support[k] / group];
  }
}

}  // namespace stela

#include "model/basis.hpp"

#include <bit>
#include <format>

#include "base/error.hpp"
#include "model/operator_kind.hpp"

namespace stela {

Operator dct_synthesis(const Shape& dims, size_t group);

namespace {

// The low-pass filters of Daubechies (1988), by their vanishing moments.
constexpr double kHaar[] = {0.7071067811865476, 0.7071067811865476};
constexpr double kDb2[] = {0.48296291314453416, 0.8365163037378079, 0.2241438680420134,
                           -0.12940952255126037};
constexpr double kDb4[] = {0.2303778133088965,    0.7148465705529157,   0.6308807679298589,
                           -0.027983769416859854, -0.18703481171909309, 0.030841381835560764,
                           0.0328830116668852,    -0.010597401785069032};
constexpr double kDb8[] = {
    0.05441584224310401,   0.31287159091429995,     0.6756307362972898,    0.5853546836542067,
    -0.015829105256349306, -0.2840155429615469,     0.0004724845739132828, 0.12874742662047847,
    -0.017369301001807547, -0.044088253930794755,   0.013981027917398282,  0.008746094047405777,
    -0.004870352993451574, -0.00039174037337694705, 0.0006754494064505693, -0.00011747678412476953};

struct Family {
  std::string_view name;
  std::span<const double> filter;
};
constexpr Family kFamilies[] = {{"haar", kHaar}, {"db2", kDb2}, {"db4", kDb4}, {"db8", kDb8}};

/// By default the coarsest band is still as long as the filter, as in PyWavelets.
size_t levels_of(const Basis& basis, size_t taps) {
  size_t shortest = entry_count(basis.shape);
  for (const size_t length : basis.shape)
    shortest = length > 1 ? std::min(shortest, length) : shortest;
  const size_t most = std::bit_width(shortest) - 1;
  if (basis.levels > most || basis.levels == 0U) {
    throw UsageError(std::format("--levels is {}, but an axis of {} samples allows from 1 to {}",
                                 *basis.levels, shortest, most));
  }
  return basis.levels.value_or(std::max(std::bit_width(shortest / (taps - 1)), 2) - 1);
}

class WaveletSynthesis final : public OrthonormalKind {
 public:
  WaveletSynthesis(const Basis& basis, size_t group)
      : OrthonormalKind(basis.shape, group),
        wavelets_(wavelets_of<float>(basis, group), wavelets_of<double>(basis, group)) {}

  void multiply(const AnyProduct& product) const override {
    multiply_each(product, [&]<class T>(Transpose transpose, std::span<const T> in,
                                        std::span<T> out) {
      const auto& wavelets = std::get<Wavelets<T>>(wavelets_);
      parallel_pass(in.size(), 1, [=](size_t i) { out[i] = in[i]; });
      transpose == Transpose::no ? wavelets.synthesise(out.data()) : wavelets.analyse(out.data());
    });
  }

 private:
  std::tuple<Wavelets<float>, Wavelets<double>> wavelets_;
};

}  // namespace

std::vector<std::string> basis_names() {
  std::vector<std::string> names{"dct"};
  for (const Family& family : kFamilies) names.emplace_back(family.name);
  return names;
}

bool is_wavelet(const Basis& basis) {
  return std::ranges::contains(kFamilies, basis.name, &Family::name);
}

template <class T>
Wavelets<T> wavelets_of(const Basis& basis, size_t group) {
  const std::span filter = std::ranges::find(kFamilies, basis.name, &Family::name)->filter;
  return {filter, basis.shape, group, levels_of(basis, filter.size())};
}

template Wavelets<float> wavelets_of(const Basis&, size_t);
template Wavelets<double> wavelets_of(const Basis&, size_t);

Operator synthesis(const Basis& basis, bool complex_signals) {
  const size_t group = complex_signals ? 2 : 1;
  check_dims(basis.shape);
  if (is_wavelet(basis)) return operator_of<WaveletSynthesis>(basis, group);
  if (basis.name != "dct") {
    throw UsageError(std::format("there is no basis called '{}'; choose from {:n:s}", basis.name,
                                 basis_names()));
  }
  if (basis.levels) throw UsageError("--levels is for a wavelet, and dct has none; leave it out");
  return dct_synthesis(basis.shape, group);
}

}  // namespace stela

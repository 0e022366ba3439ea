// A picture has no sparse samples, so a method that seeks them returns zeros or speckle. It shows
// in Aᴴb: sparse samples are uncorrelated, and a picture's energy lies in its coarse scales.

#include "solvers/imaging/pictures.hpp"

#include <array>
#include <cmath>

#include "base/lazy.hpp"
#include "base/random.hpp"
#include "linalg/vectors.hpp"
#include "model/basis.hpp"
#include "model/operator_kind.hpp"
#include "solvers/imaging/imaging.hpp"
#include "solvers/subset.hpp"
#include "solvers/tile.hpp"

namespace stela {
namespace {

using V = Vectors<double>;

constexpr std::string_view kBasis = "db4";
/// The coarse scales are those of 8 samples and more. Fewer than 16 such cells say too little.
constexpr size_t kLevels = 3;
constexpr size_t kLeastSide = 1 << kLevels;
constexpr size_t kLeastSamples = 1024;
/// Under a blur, layers that are smooth along one axis only reach 8 times the usual coarseness,
/// and may yet be sparse. A mask leaves those sparse in Aᴴb, and its aliases dilute a picture's.
constexpr double kCoarserUnderBlur = 10;
constexpr double kCoarserUnderMask = 3;
/// The share of the samples that hold the energy of a picture.
constexpr double kLeastSpread = 0.1;
/// With this share of nonzeros a signal is not sparse.
constexpr double kFilled = 0.25;

/// (Σ|y|²)² / (N·Σ|y|⁴): the share of the samples that hold y, if they were of one size.
double spread_of(std::span<const double> y, size_t group) {
  double fourth = 0;
  for (size_t i = 0; i < y.size(); i += group)
    fourth += std::pow(y[i] * y[i] + (group == 2 ? y[i + 1] * y[i + 1] : 0), 2);
  return std::pow(V::dot(y, y), 2) * static_cast<double>(group) /
         (fourth * static_cast<double>(y.size()));
}

class Pictures final : public Method {
 public:
  Pictures(const Operator& a, const Shape& shape, std::unique_ptr<Method> sparse)
      : a_(a),
        shape_(shape),
        wavelets_(wavelets_of<double>({std::string(kBasis), shape, kLevels}, a.group())),
        flat_(a.cols() * a.group(), a.group()),
        sparse_(std::move(sparse)) {
    Matrix<double> x(flat_.rows(), a.group());
    for (size_t i = 0; i < x.rows(); ++i) x(i, i % a.group()) = 1;
    Matrix<double> b(a.rows() * a.group(), a.group());
    a.normalized().apply<double>(x, b);
    a.normalized().adjoint<double>(b, flat_);
    flat_energy_ = V::dot(flat_.column(0), flat_.column(0));
    const Parts samples = probe(false);
    const Parts noise = probe(true);
    gain_ = (samples.coarse + samples.fine) / static_cast<double>(a.group());
    most_coarseness_ = std::max(samples.coarse / samples.fine, noise.coarse / noise.fine) *
                       (a.has_orthogonal_rows() ? kCoarserUnderMask : kCoarserUnderBlur);
  }

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    std::vector<char> is_picture(outcomes.size());
    for_each_tile(
        batch, 1, [&] { return Matrix<double>(flat_.rows(), 1); },
        [&](Matrix<double>& y, const Tile& tile) {
          a_.normalized().adjoint<double>(tile.b(), y);
          is_picture[tile.first()] = static_cast<char>(shows_picture(y.column(0)));
        });
    std::array<std::vector<size_t>, 2> signals;
    for (size_t i = 0; i < outcomes.size(); ++i) signals[is_picture[i] ? 1 : 0].push_back(i);
    solve_some(*sparse_, signals[0], batch, x_hat, outcomes);
    if (signals[1].empty()) return;
    const auto make = [&] { return make_imaging(a_, {std::string(kBasis), shape_}); };
    solve_some(*imaging_.get(make), signals[1], batch, x_hat, outcomes);
  }

 private:
  /// The energies in Aᴴb.
  struct Parts {
    double mean = 0;  ///< that a constant x would give; sparse samples of one sign have it too
    double coarse = 0;
    double fine = 0;
  };

  /// It overwrites y.
  Parts parts_of(std::span<double> y) const {
    Parts parts;
    for (size_t part = 0; part < flat_.cols() && flat_energy_ > 0; ++part) {
      const double level = V::dot(flat_.column(part), y) / flat_energy_;
      parts.mean += level * level * flat_energy_;
      V::combine(1, y, -level, flat_.column(part), y);
    }
    wavelets_.analyse(y.data());
    for (const Band& band : wavelets_.bands(true)) {
      for (size_t row = 0; row < band.rows(); ++row) {
        for (const double detail : wavelets_.row(y.data(), band, row))
          parts.fine += detail * detail;
      }
    }
    parts.coarse = V::dot(y, y) - parts.fine;
    return parts;
  }

  /// The mean parts for random signs, as the samples of x or as the noise in b.
  Parts probe(bool noise) const {
    const size_t count = divide_up(16 * kLeastSamples, a_.cols());
    Matrix<double> x(flat_.rows(), 1);
    Matrix<double> b(a_.rows() * a_.group(), 1);
    Random random(0, Stream::probes);
    Parts means;
    for (size_t i = 0; i < count; ++i) {
      for (double& entry : (noise ? b : x).column(0)) entry = random.sign();
      if (!noise) a_.normalized().apply<double>(x, b);
      a_.normalized().adjoint<double>(b, x);
      const Parts parts = parts_of(x.column(0));
      means.coarse += parts.coarse / static_cast<double>(count);
      means.fine += parts.fine / static_cast<double>(count);
    }
    return means;
  }

  bool shows_picture(std::span<double> y) const {
    if (!(spread_of(y, a_.group()) > kLeastSpread)) return false;
    const auto [mean, coarse, fine] = parts_of(y);
    // At least mean² / (mean² + variance) of the samples are nonzero (Cauchy and Schwarz).
    const double square = mean / flat_energy_;
    const double variance = (coarse + fine) / gain_;
    const bool is_filled = mean > coarse + fine && square > kFilled * (square + variance);
    return is_filled || coarse > most_coarseness_ * fine;
  }

  Operator a_;
  Shape shape_;
  Wavelets<double> wavelets_;
  Matrix<double> flat_;  // AᴴA·1, and for complex signals AᴴA·i
  double flat_energy_ = 0;
  double gain_ = 0;  // ‖AᴴAx‖² for uncorrelated samples of unit variance
  double most_coarseness_ = 0;
  std::unique_ptr<Method> sparse_;
  Lazy<std::unique_ptr<Method>> imaging_;
};

}  // namespace

bool may_be_pictures(const Operator& a, const Shape& shape, const SolverOptions& options) {
  const auto axes = std::ranges::count_if(shape, [](size_t side) { return side >= kLeastSide; });
  return axes > 1 && axes + std::ranges::count(shape, 1) == std::ssize(shape) &&
         a.cols() >= kLeastSamples && !a.kind().has_column_units() && !options.nonneg &&
         !options.prune && suits_imaging(a, {std::string(kBasis), shape}, options);
}

std::unique_ptr<Method> with_pictures(const Operator& a, const Shape& shape,
                                      std::unique_ptr<Method> sparse) {
  return std::make_unique<Pictures>(a, shape, std::move(sparse));
}

}  // namespace stela

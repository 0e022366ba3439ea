#include "synth/dictionaries.hpp"

#include <array>
#include <cmath>
#include <complex>
#include <format>
#include <numbers>
#include <numeric>

#include "base/error.hpp"
#include "base/random.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "model/dictionary.hpp"

namespace stela {
namespace {

using Complex = std::complex<double>;

/// exp(2πi·step/period), with the angle reduced exactly.
Complex phasor(size_t step, size_t period) {
  const double turns = static_cast<double>(step % period) / static_cast<double>(period);
  return std::polar(1.0, 2 * std::numbers::pi * turns);
}

enum class Field { real, complex, either };

/// A family of dictionaries. entry(k, l, n, random) is row k and column l of n, from 0, up to the
/// column's scale. A real dictionary takes the real part.
struct Kind {
  std::string_view name;
  Field field;
  bool random_rows;  ///< its rows are a random subset of those of an n×n transform
  Complex (*entry)(size_t k, size_t l, size_t n, Random& random);
};

constexpr std::array kKinds{
    Kind{"gaussian", Field::either, false,
         [](size_t, size_t, size_t, Random& random) {
           return Complex{random.normal(), random.normal()};
         }},
    Kind{"bernoulli", Field::either, false,
         [](size_t, size_t, size_t, Random& random) {
           return Complex{random.sign(), random.sign()};
         }},
    // cos(πkl/n), from Fig. 2 of the LSTELA paper.
    Kind{"cosine", Field::real, false,
         [](size_t k, size_t l, size_t n, Random&) { return phasor(k * l, 2 * n); }},
    // The orthonormal DCT-II.
    Kind{"dct", Field::real, true,
         [](size_t k, size_t l, size_t n, Random&) {
           return phasor(k * (2 * l + 1), 4 * n) * (k == 0 ? 1 : std::numbers::sqrt2);
         }},
    Kind{"fourier", Field::complex, true,
         [](size_t k, size_t l, size_t n, Random&) { return std::conj(phasor(k * l, n)); }},
    // exp(iπk·sin θ) for sensors half a wavelength apart, with sin θ = −1 + 2l/n.
    Kind{"steering", Field::complex, false,
         [](size_t k, size_t l, size_t n, Random&) { return phasor(k * (2 * l + n), 2 * n); }},
};

const Kind& kind_of(const DictionaryOptions& options) {
  for (const Kind& kind : kKinds) {
    if (kind.name == options.kind) return kind;
  }
  throw UsageError(std::format("there is no kind of dictionary called '{}'", options.kind));
}

bool is_complex(const DictionaryOptions& options) {
  return options.complex || kind_of(options).field == Field::complex;
}

bool has_geometry(const DictionaryOptions& options) {
  return options.angles || options.spacing || !options.positions.empty();
}

size_t count_of(const AngleGrid& grid) {
  constexpr double kMostAngles = 1e9;
  constexpr double kRounding = 1e-9;  // so that a step such as 0.1 reaches the end
  const double steps = (grid.to - grid.from) / grid.step;
  if (!(std::abs(grid.from) <= 90 && std::abs(grid.to) <= 90 && std::isfinite(grid.step) &&
        steps >= 0 && steps < kMostAngles)) {
    throw UsageError(
        "angles are degrees from broadside, -90 to 90, and STEP must lead from FROM to TO");
  }
  return static_cast<size_t>(steps * (1 + kRounding)) + 1;
}

Layout layout_of(const DictionaryOptions& options) {
  return {options.positions.empty() ? options.rows : options.positions.size(),
          options.angles ? count_of(*options.angles) : options.cols, is_complex(options)};
}

void check_geometry(const DictionaryOptions& options) {
  if (has_geometry(options) && options.kind != "steering") {
    throw UsageError("--angles, --spacing and --positions are for --kind steering");
  }
  if (options.spacing && !options.positions.empty()) {
    throw UsageError("--spacing and --positions each place the sensors; give just one of them");
  }
  const auto finite = [](double value) { return std::isfinite(value); };
  const double spacing = options.spacing.value_or(1);
  if (spacing <= 0 || !finite(spacing) || !std::ranges::all_of(options.positions, finite)) {
    throw UsageError("--spacing must be above zero, and the sensors' positions finite");
  }
}

void check(const DictionaryOptions& options) {
  check_geometry(options);
  const Kind& kind = kind_of(options);
  if (options.rows == 0 || options.cols == 0) {
    throw UsageError("a dictionary needs at least one row and one column");
  }
  if (options.complex && kind.field == Field::real) {
    throw UsageError(std::format("--kind {} is real; drop --complex, or use fourier", kind.name));
  }
  if (kind.random_rows && options.rows > options.cols) {
    throw UsageError(std::format(
        "--kind {} picks rows of a square transform, so --rows cannot exceed --cols", kind.name));
  }
  if (options.condition && !(*options.condition >= 1 && std::isfinite(*options.condition))) {
    throw UsageError("--condition must be finite and at least 1");
  }
}

void fill(const Array& a, const Kind& kind, std::uint64_t seed) {
  std::vector<size_t> rows(a.rows());
  std::iota(rows.begin(), rows.end(), 0);
  if (kind.random_rows) {
    rows = Random(seed, Stream::dictionary, 0, 1).sample(a.rows(), a.cols());
    std::sort(rows.begin(), rows.end());
  }
  parallel_for(a.cols(), [&](size_t col) {
    Random random(seed, Stream::dictionary, col);
    double* next = a.reals<double>().column(col).data();
    for (const size_t row : rows) {
      const Complex entry = kind.entry(row, col, a.cols(), random);
      *next++ = entry.real();
      if (a.complex()) *next++ = entry.imag();
    }
  });
}

/// exp(2πi·position·sin θ).
void fill_steering(const Array& a, const DictionaryOptions& options) {
  using std::numbers::pi;
  parallel_for(a.cols(), [&](size_t col) {
    const auto step = static_cast<double>(col);
    const double sine =
        options.angles ? std::sin((options.angles->from + step * options.angles->step) * pi / 180)
                       : 2 * step / static_cast<double>(a.cols()) - 1;
    for (size_t row = 0; row < a.rows(); ++row) {
      const double position = options.positions.empty()
                                  ? static_cast<double>(row) * options.spacing.value_or(0.5)
                                  : options.positions[row];
      a.reals<double>()(2 * row, col) = std::cos(2 * pi * position * sine);
      a.reals<double>()(2 * row + 1, col) = std::sin(2 * pi * position * sine);
    }
  });
}

/// Keeps the singular vectors, and spaces the values evenly in log from 1 to 1/condition.
void impose_condition(const Array& a, double condition) {
  const Factors factors = Dictionary(a).factors();
  const size_t group = a.layout().group();
  const Matrix<double> u = embed(factors.u, group);
  const Matrix<double> v = embed(factors.v, group);
  const size_t last = std::max<size_t>(factors.values.size() - 1, 1);
  Matrix<double> right(u.cols(), a.cols());
  for (size_t k = 0; k < right.rows(); ++k) {
    const size_t order = k / group;
    const double value =
        std::pow(condition, -static_cast<double>(order) / static_cast<double>(last));
    for (size_t col = 0; col < a.cols(); ++col) right(k, col) = value * v(col * group, k);
  }
  Matrix<double> product(u.rows(), a.cols());
  PackedMatrix<double>(u.view()).multiply(right, product);
  copy(product.view(), a.reals<double>());
}

void normalize_columns(View<double> a) {
  parallel_for(a.cols, [&](size_t col) {
    const std::span<double> column = a.column(col);
    const double energy = std::inner_product(column.begin(), column.end(), column.begin(), 0.0);
    if (energy == 0) return;
    const double norm = std::sqrt(energy);
    for (double& entry : column) entry /= norm;
  });
}

}  // namespace

AngleGrid parse_angles(std::string_view text) {
  const std::vector<std::string_view> parts = split(text, ':');
  const auto number = [&](size_t index) {
    const std::optional<double> value = parts.size() == 3 ? to_number(parts[index]) : std::nullopt;
    if (value) return *value;
    throw UsageError(std::format("expected FROM:STEP:TO, such as -90:0.5:90, not '{}'", text));
  };
  return {number(0), number(1), number(2)};
}

std::vector<std::string> dictionary_kinds() {
  std::vector<std::string> names;
  for (const Kind& kind : kKinds) names.emplace_back(kind.name);
  return names;
}

Array make_dictionary(const DictionaryOptions& options) {
  check(options);
  const Array a(layout_of(options));
  has_geometry(options) ? fill_steering(a, options) : fill(a, kind_of(options), options.seed);
  if (options.condition) impose_condition(a, *options.condition);
  normalize_columns(a.reals<double>());
  return a.as(options.precision, a.complex());
}

Record to_record(const DictionaryOptions& options) {
  Record record{{"kind", options.kind},
                {"rows", integer(layout_of(options).rows)},
                {"cols", integer(layout_of(options).cols)},
                {"complex", is_complex(options)},
                {"seed", integer(options.seed)}};
  if (options.condition) record.set("condition", *options.condition);
  if (const auto& grid = options.angles) {
    record.set("angles", std::format("{}:{}:{}", grid->from, grid->step, grid->to));
  }
  if (options.spacing) record.set("spacing", *options.spacing);
  if (!options.positions.empty()) record.set("positions", true);
  return record;
}

}  // namespace stela

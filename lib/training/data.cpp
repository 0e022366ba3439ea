#include "training/data.hpp"

#include <cmath>
#include <format>
#include <numeric>
#include <ranges>

#include "base/error.hpp"
#include "metrics/nmse.hpp"
#include "training/modes.hpp"

namespace stela {
namespace {

constexpr size_t kSignalsToMeasure = 1024;

Examples pick(const Examples& from, std::span<const size_t> indices, size_t joint) {
  std::vector<size_t> columns;
  for (const size_t index : indices)
    columns.append_range(std::views::iota(index * joint, (index + 1) * joint));
  return {from.x.pick(columns), from.b.pick(columns)};
}

/// float32 unless the dictionary is so large or small that Ax could leave its range.
Precision precision_for(const Operator& a) {
  const double largest = std::ranges::max(a.scales());
  return 1e-9 < largest && largest < 1e9 ? Precision::f32 : Precision::f64;
}

/// ‖b − Ax‖² and ‖Ax‖² of each column.
std::vector<SquaredError> noise_in(const Examples& examples, const Operator& a) {
  const Array x = examples.x.as(Precision::f64, examples.x.complex());
  const Array clean(Layout{a.rows(), x.cols(), x.complex()});
  SignalSource(a, {}, 0, Stream::data).measure(0, x, clean);
  return squared_errors(examples.b, clean);
}

}  // namespace

double Sample::loss(std::span<const double> squared_errors) const {
  return std::inner_product(weights.begin(), weights.end(), squared_errors.begin(), 0.0);
}

Sample Sample::pick(std::span<const size_t> indices) const {
  const Examples examples = stela::pick({x, b}, indices, joint());
  Sample picked{examples.x, examples.b, {}};
  for (const size_t index : indices) picked.weights.push_back(weights[index]);
  return picked;
}

TrainingData::TrainingData(const Operator& a, const SignalModel& model, std::uint64_t seed)
    : a_(a),
      joint_(model.joint),
      seed_(seed),
      record_(to_record(model)),
      model_(model),
      start_{a.normalized()} {
  measure(draw(Stream::batches, 0, effort(kSignalsToMeasure)));
}

TrainingData::TrainingData(const Operator& a, const Examples& pairs, std::uint64_t seed,
                           size_t joint, const Record& origin)
    : a_(a), joint_(joint), seed_(seed), record_(origin), start_{a.normalized()} {
  if (pairs.b.rows() != a.rows() || pairs.x.rows() != a.cols() ||
      pairs.x.cols() != pairs.b.cols()) {
    throw Error(std::format(
        "b is {} and x is {}, which do not fit b = Ax for a {} dictionary; signals are columns",
        pairs.b.layout().shape(), pairs.x.layout().shape(), a.shape()));
  }
  if (pairs.b.cols() % joint != 0)
    throw Error(std::format("--joint {} does not divide the {} pairs", joint, pairs.b.cols()));
  const size_t count = pairs.b.cols() / joint;
  if (count < 2) {
    throw Error(std::format("training needs at least {} pairs of b and x, since some are held out",
                            2 * joint));
  }
  const bool complex = a.group() == 2;
  const Examples alike{pairs.x.as(pairs.x.precision(), complex),
                       pairs.b.as(pairs.b.precision(), complex)};
  const std::vector<size_t> order = Random(seed, Stream::validation).sample(count, count);
  const size_t held_out = divide_up(count, 5);
  validation_ = pick(alike, std::span(order).first(held_out), joint);
  training_ = pick(alike, std::span(order).subspan(held_out), joint);
  record_.set("pairs", integer(pairs.b.cols()));
  if (joint > 1) record_.set("joint", integer(joint));
  measure(training_);
}

void TrainingData::measure(const Examples& examples) {
  const Array& x = examples.x;
  const auto count = static_cast<double>(x.cols());
  const size_t group = x.layout().group();
  std::vector<double> energies(x.rows());
  double nonzeros = 0;
  x.visit([&](auto reals) {
    for (size_t i = 0; i < x.rows() * x.cols(); ++i) {
      double square = 0;
      for (size_t part = 0; part < group; ++part)
        square += std::pow(reals.data[i * group + part], 2);
      nonzeros += square > 0;
      energies[i % x.rows()] += square;
    }
  });
  mean_energy_ =
      std::reduce(energies.begin(), energies.end()) / count * static_cast<double>(joint_);
  for (auto [energy, scale] : std::views::zip(energies, a_.scales())) energy *= scale * scale;
  const double typical = std::reduce(energies.begin(), energies.end()) / nonzeros;
  if (!(typical > 0))
    throw Error("there is nothing to learn from: the signals or the dictionary are all zero");
  start_.density = nonzeros / (count * static_cast<double>(x.rows()));
  start_.amplitude = std::sqrt(typical);
  const std::vector<SquaredError> noise = noise_in(examples, a_);
  for (const SquaredError& column : noise) start_.noise += column.error;
  start_.noise = std::sqrt(start_.noise / (count * static_cast<double>(a_.rows())));
  if (model_) return;
  start_.modes = modes_of_sizes(x, a_.scales());
  // Each coefficient is credited with one more typical nonzero, so that none is ruled out.
  for (const double energy : energies) start_.spreads.push_back(std::sqrt(energy + typical));
  std::ranges::sort(energies);
  for (double& spread : start_.spreads)
    spread /= std::sqrt(energies[energies.size() / 2] + typical);
}

size_t TrainingData::effort(double usual) const {
  const auto reals = static_cast<double>(a_.cols() * a_.group() * joint_);
  const double entries = reals * static_cast<double>(a_.rows() * a_.group());
  // Beyond 10,000 reals, a sample keeps its size in bytes.
  const double signals =
      usual * (reals > 1e4 ? 1000 / reals : std::clamp(std::pow(125000 / entries, 0.7), 0.1, 1.0));
  // In whole dozens, which the kernels multiply fastest.
  const double unit = signals > 6 ? 12 : 1;
  return static_cast<size_t>(unit * std::ceil(signals / unit));
}

std::string TrainingData::fingerprint() const {
  const Array a =
      a_.is_large() ? Array::borrow({a_.cols(), 1}, a_.scales().data()) : a_.dense().array();
  size_t hash = 0;
  for (const Array& array : {a, training_.x, training_.b, validation_.x, validation_.b}) {
    hash = 31 * hash + std::hash<std::string_view>()(
                           {reinterpret_cast<const char*>(array.data()), array.layout().bytes()});
  }
  return std::format("{:016x}", hash);
}

std::optional<size_t> TrainingData::size() const {
  return training_.x ? std::optional(training_.x.cols() / joint_) : std::nullopt;
}

Examples TrainingData::draw(Stream stream, size_t first, size_t count) const {
  return SignalSource(a_, *model_, seed_, stream)
      .draw(first * joint_, count * joint_, precision_for(a_));
}

Sample TrainingData::weigh(const Examples& examples) const {
  const size_t count = examples.x.cols() / joint_;
  Sample sample{examples.x, examples.b,
                std::vector(count, 1 / (mean_energy_ * static_cast<double>(count)))};
  if (!model_ || model_->snr.low == model_->snr.high) return sample;
  // Over a range of SNRs the noisiest signals would drown the rest, so each signal's error is
  // measured against its own noise, as if at the middle of the range.
  const std::vector<SquaredError> columns = noise_in(examples, a_);
  const double middle = std::pow(10, (model_->snr.low + model_->snr.high) / 20);
  for (size_t i = 0; i < count; ++i) {
    SquaredError noise;
    for (size_t col = i * joint_; col < (i + 1) * joint_; ++col) noise += columns[col];
    if (noise.error > 0) sample.weights[i] *= noise.truth / noise.error / middle;
  }
  return sample;
}

Sample TrainingData::training(size_t first, size_t count) const {
  if (!size()) return weigh(draw(Stream::batches, first, count));
  const size_t pairs = *size();
  std::vector<size_t> indices;
  for (size_t epoch = first / pairs; indices.size() < count; ++epoch) {
    const std::vector<size_t> order = Random(seed_, Stream::folds, epoch).sample(pairs, pairs);
    for (size_t i = indices.empty() ? first % pairs : 0; i < pairs && indices.size() < count; ++i)
      indices.push_back(order[i]);
  }
  return weigh(pick(training_, indices, joint_));
}

Sample TrainingData::validation(size_t count) const {
  if (model_) return weigh(draw(Stream::validation, 0, count));
  const size_t columns = std::min(count * joint_, validation_.x.cols());
  return weigh({validation_.x.columns(0, columns), validation_.b.columns(0, columns)});
}

Sample TrainingData::test(size_t count) const {
  constexpr size_t kBeyondValidation = 1 << 20;
  return model_ ? weigh(draw(Stream::validation, kBeyondValidation, count)) : validation(count);
}

TrainingData TrainingData::fixed(size_t count) const {
  TrainingData result = *this;
  if (!size()) {
    const Sample drawn = training(0, count);
    result.training_ = {drawn.x, drawn.b};
  }
  return result;
}

}  // namespace stela

#include "training/data.hpp"

#include <cmath>
#include <format>
#include <numeric>

#include "base/error.hpp"
#include "metrics/nmse.hpp"

namespace stela {
namespace {

constexpr size_t kSignalsToMeasure = 1024;

Examples pick(const Examples& from, std::span<const size_t> indices) {
  return {from.x.pick(indices), from.b.pick(indices)};
}

/// float32 unless the dictionary is so large or small that Ax could leave its range.
Precision precision_for(const Dictionary& dictionary) {
  const double largest = *std::max_element(dictionary.norms().begin(), dictionary.norms().end());
  return 1e-9 < largest && largest < 1e9 ? Precision::f32 : Precision::f64;
}

}  // namespace

double Sample::loss(std::span<const double> squared_errors) const {
  return std::inner_product(weights.begin(), weights.end(), squared_errors.begin(), 0.0);
}

Sample Sample::pick(std::span<const size_t> indices) const {
  Sample picked{x.pick(indices), b.pick(indices), {}};
  for (const size_t index : indices) picked.weights.push_back(weights[index]);
  return picked;
}

TrainingData::TrainingData(const Dictionary& dictionary, const SignalModel& model,
                           std::uint64_t seed)
    : dictionary_(dictionary), seed_(seed), record_(to_record(model)), model_(model) {
  measure_signals(SignalSource(dictionary, model, seed, Stream::batches)
                      .draw(0, kSignalsToMeasure, Precision::f32)
                      .x);
}

TrainingData::TrainingData(const Array& a, const Examples& pairs, std::uint64_t seed,
                           const Record& origin)
    : dictionary_(a, pairs.x.complex() || pairs.b.complex()), seed_(seed), record_(origin) {
  const size_t count = pairs.b.cols();
  if (pairs.b.rows() != a.rows() || pairs.x.rows() != a.cols() || pairs.x.cols() != count) {
    throw Error(std::format(
        "b is {} and x is {}, which do not fit b = Ax for a {} dictionary; signals are columns",
        pairs.b.layout().shape(), pairs.x.layout().shape(), a.layout().shape()));
  }
  if (count < 2) throw Error("training needs at least 2 pairs of b and x, since some are held out");
  const bool complex = dictionary_.group() == 2;
  const Examples alike{pairs.x.as(pairs.x.precision(), complex),
                       pairs.b.as(pairs.b.precision(), complex)};
  const std::vector<size_t> order = Random(seed, Stream::validation).sample(count, count);
  const size_t held_out = divide_up(count, 5);
  validation_ = pick(alike, std::span(order).first(held_out));
  training_ = pick(alike, std::span(order).subspan(held_out));
  record_.set("pairs", integer(count));
  measure_signals(alike.x);
}

void TrainingData::measure_signals(const Array& x) {
  const size_t group = x.layout().group();
  const std::span<const double> norms = dictionary_.norms();
  double nonzeros = 0;
  double energy = 0;
  double unit_energy = 0;
  x.visit([&](auto reals) {
    for (size_t i = 0; i < x.rows() * x.cols(); ++i) {
      double square = 0;
      for (size_t part = 0; part < group; ++part)
        square += std::pow(reals.data[i * group + part], 2);
      nonzeros += square > 0;
      energy += square;
      unit_energy += square * std::pow(norms[i % x.rows()], 2);
    }
  });
  if (!(unit_energy > 0))
    throw Error("there is nothing to learn from: the signals or the dictionary are all zero");
  density_ = nonzeros / static_cast<double>(x.rows() * x.cols());
  amplitude_ = std::sqrt(unit_energy / nonzeros);
  mean_energy_ = energy / static_cast<double>(x.cols());
}

std::string TrainingData::fingerprint() const {
  size_t hash = 0;
  for (const Array& array :
       {dictionary_.array(), training_.x, training_.b, validation_.x, validation_.b}) {
    hash = 31 * hash + std::hash<std::string_view>()(
                           {reinterpret_cast<const char*>(array.data()), array.layout().bytes()});
  }
  return std::format("{:016x}", hash);
}

std::optional<size_t> TrainingData::size() const {
  return training_.x ? std::optional(training_.x.cols()) : std::nullopt;
}

Sample TrainingData::weigh(const Examples& examples) const {
  const size_t count = examples.x.cols();
  Sample sample{examples.x, examples.b,
                std::vector(count, 1 / (mean_energy_ * static_cast<double>(count)))};
  if (!model_ || model_->snr.low == model_->snr.high) return sample;
  // Over a range of SNRs the noisiest signals would drown the rest, so each signal's error is
  // measured against its own noise, as if at the middle of the range.
  const Array clean = product(dictionary_.entries().as(Precision::f64, examples.x.complex()),
                              examples.x.as(Precision::f64, examples.x.complex()));
  const std::vector<SquaredError> noise = squared_errors(examples.b, clean);
  const double middle = std::pow(10, (model_->snr.low + model_->snr.high) / 20);
  for (size_t i = 0; i < count; ++i) {
    if (noise[i].error > 0) sample.weights[i] *= noise[i].truth / noise[i].error / middle;
  }
  return sample;
}

Sample TrainingData::training(size_t first, size_t count) const {
  if (!size()) {
    return weigh(SignalSource(dictionary_, *model_, seed_, Stream::batches)
                     .draw(first, count, precision_for(dictionary_)));
  }
  const size_t pairs = *size();
  std::vector<size_t> indices;
  for (size_t epoch = first / pairs; indices.size() < count; ++epoch) {
    const std::vector<size_t> order = Random(seed_, Stream::folds, epoch).sample(pairs, pairs);
    for (size_t i = indices.empty() ? first % pairs : 0; i < pairs && indices.size() < count; ++i)
      indices.push_back(order[i]);
  }
  return weigh(pick(training_, indices));
}

Sample TrainingData::validation(size_t count) const {
  if (model_) {
    return weigh(SignalSource(dictionary_, *model_, seed_, Stream::validation)
                     .draw(0, count, precision_for(dictionary_)));
  }
  count = std::min(count, validation_.x.cols());
  return weigh({validation_.x.columns(0, count), validation_.b.columns(0, count)});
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

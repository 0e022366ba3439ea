#pragma once

#include <optional>

#include "base/record.hpp"
#include "synth/signals.hpp"

namespace stela {

/// Examples whose loss is Σ weightᵢ·‖x̂ᵢ − xᵢ‖². The weights make that an NMSE.
struct Sample {
  Array x;
  Array b;
  std::vector<double> weights;

  size_t size() const { return weights.size(); }
  double loss(std::span<const double> squared_errors) const;
  /// A copy of these examples.
  Sample pick(std::span<const size_t> indices) const;
};

/// What to train on: fresh draws, or the user's pairs with a fifth held out for validation.
class TrainingData {
 public:
  TrainingData(const Dictionary& dictionary, const SignalModel& model, std::uint64_t seed);
  /// `origin` describes the pairs in the model's record. Throws an Error if they do not fit.
  TrainingData(const Array& a, const Examples& pairs, std::uint64_t seed,
               const Record& origin = {});

  const Dictionary& dictionary() const { return dictionary_; }
  /// The settings of the data.
  const Record& record() const { return record_; }
  /// A hash of the dictionary and the pairs.
  std::string fingerprint() const;
  /// The fraction of coefficients that are nonzero.
  double density() const { return density_; }
  /// The root mean square of the nonzero coefficients, for unit columns.
  double amplitude() const { return amplitude_; }

  /// The number of distinct training examples, unless they are drawn afresh.
  std::optional<size_t> size() const;
  /// Examples `first` onward of an endless sequence, which passes over pairs in a new order each
  /// time.
  Sample training(size_t first, size_t count) const;
  /// At most `count` examples that training never sees.
  Sample validation(size_t count) const;
  /// A copy that draws `count` training examples once, in place of fresh ones.
  TrainingData fixed(size_t count) const;

 private:
  void measure_signals(const Array& x);
  Sample weigh(const Examples& examples) const;

  Dictionary dictionary_;
  std::uint64_t seed_;
  Record record_;
  std::optional<SignalModel> model_;
  Examples training_;
  Examples validation_;
  double density_ = 0;
  double amplitude_ = 0;
  double mean_energy_ = 0;
};

}  // namespace stela

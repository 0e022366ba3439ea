#pragma once

#include <optional>

#include "networks/network.hpp"
#include "synth/signals.hpp"

namespace stela {

/// Examples whose loss is Σ weightᵢ·‖x̂ᵢ − xᵢ‖². The weights make that an NMSE. An example is
/// several columns under --joint.
struct Sample {
  Array x;
  Array b;
  std::vector<double> weights;

  size_t size() const { return weights.size(); }
  size_t joint() const { return b.cols() / size(); }
  /// `count` examples from `first`, not copied.
  Examples range(size_t first, size_t count) const {
    return {x.columns(first * joint(), count * joint()),
            b.columns(first * joint(), count * joint())};
  }
  double loss(std::span<const double> squared_errors) const;
  /// A copy of these examples.
  Sample pick(std::span<const size_t> indices) const;
};

/// What to train on: fresh draws, or the user's pairs with a fifth held out for validation.
class TrainingData {
 public:
  TrainingData(const Operator& a, const SignalModel& model, std::uint64_t seed);
  /// `origin` describes the pairs in the model's record. Throws an Error if they do not fit.
  TrainingData(const Operator& a, const Examples& pairs, std::uint64_t seed, size_t joint = 1,
               const Record& origin = {});

  const Operator& a() const { return a_; }
  /// The columns of an example.
  size_t joint() const { return joint_; }
  /// The settings of the data.
  const Record& record() const { return record_; }
  /// A hash of the dictionary and the pairs.
  std::string fingerprint() const;
  /// What it tells of starting values.
  const Start& start() const { return start_; }
  /// How many examples stand in for `usual` ones at 250×500. In a larger problem each costs more,
  /// and is more typical.
  size_t effort(double usual) const;

  /// The number of distinct training examples, unless they are drawn afresh.
  std::optional<size_t> size() const;
  /// Examples `first` onward of an endless sequence, which passes over pairs in a new order each
  /// time.
  Sample training(size_t first, size_t count) const;
  /// At most `count` examples that training never sees.
  Sample validation(size_t count) const;
  /// As validation(), and unless the pairs are the user's own, never seen in validation either.
  Sample test(size_t count) const;
  /// A copy that draws `count` training examples once, in place of fresh ones.
  TrainingData fixed(size_t count) const;

 private:
  void measure(const Examples& examples);
  Examples draw(Stream stream, size_t first, size_t count) const;
  Sample weigh(const Examples& examples) const;

  Operator a_;
  size_t joint_;
  std::uint64_t seed_;
  Record record_;
  std::optional<SignalModel> model_;
  Examples training_;
  Examples validation_;
  Start start_;
  double mean_energy_ = 0;
};

}  // namespace stela

#include "solvers/bayes/ladder.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <numeric>
#include <vector>

#include "base/threads.hpp"

namespace stela::bayes {
namespace {

/// Each rung is credited with this many coefficients, so that EM can bring it back.
constexpr double kCredit = 0.05;

void scale_to(std::span<double> weights, double sum) {
  const double factor = sum / std::accumulate(weights.begin(), weights.end(), 0.0);
  for (double& weight : weights) weight *= factor;
}

}  // namespace

double Ladder::variance(size_t rung) const {
  // A row of several entries shows its variance more closely.
  const int octaves = coefficient_.width >= 4 ? 1 : 2;
  return rung == 0 ? 0 : std::ldexp(top_, octaves * (1 - static_cast<int>(rung)));
}

void Ladder::start(Coefficient coefficient, double top, double noise, double rate) {
  coefficient_ = coefficient;
  top_ = top;
  used_ = 2;
  reach_down_to(noise);
  for (size_t rung = 1; rung < used_; ++rung) weights_[rung] = 1 / variance(rung);
  scale_to(std::span(weights_).subspan(1, used_ - 1), rate);
  weights_[0] = 1 - rate;
}

/// A rung stays until it is well below the limit for joining, or it could come and go for ever.
void Ladder::reach_down_to(double noise) {
  const double least = coefficient_.least_variance() * noise;
  // A rung of a quarter of the variance is half as wide, so a smooth density gives it half as much.
  for (; used_ < kRungs && variance(used_) > least; ++used_)
    weights_[used_] = weights_[used_ - 1] / 2;
  while (used_ > 2 && variance(used_ - 1) < least / 2) --used_;
}

template <class T>
Moments Ladder::denoise(View<const T> r, double noise, View<T> mean, std::span<T> nonzero) {
  reach_down_to(noise);
  std::array<typename LadderPass<T>::Rung, kRungs> rungs;
  for (size_t rung = 0; rung < used_; ++rung) {
    const double inverse = 1 / (variance(rung) + noise);
    rungs[rung] = {static_cast<T>(std::log2(weights_[rung]) +
                                  coefficient_.reals() / 2 * std::log2(noise * inverse)),
                   static_cast<T>(std::numbers::log2e / 2 * inverse),
                   static_cast<T>(variance(rung) * inverse), static_cast<T>(noise * inverse)};
  }

  constexpr size_t kBlock = 1 << 14;
  std::vector<LadderSums> blocks(divide_up(r.rows, kBlock));
  parallel_blocks(r.rows, kBlock, [&](size_t first, size_t count) {
    const LadderPass<T> pass{{rungs.data(), used_},
                             coefficient_,
                             noise,
                             {r.data + first, count, r.cols, r.stride},
                             {mean.data + first, count, mean.cols, mean.stride},
                             nonzero.empty() ? nullptr : &nonzero[first]};
    climb(pass, blocks[first / kBlock]);
  });

  Moments moments;
  std::array<double, kRungs> counts{};
  for (const LadderSums& block : blocks) {
    moments.variance += block.moments.variance;
    moments.size += block.moments.size;
    moments.change += block.moments.change;
    for (size_t rung = 0; rung < used_; ++rung) counts[rung] += block.counts[rung];
  }
  learn(std::span(counts).first(used_));
  return moments;
}

/// Neighbouring rungs overlap, so EM creeps. Each weight takes its step a second time, by a factor
/// of 2 at most; a third time would oscillate.
void Ladder::learn(std::span<double> counts) {
  for (double& count : counts) count += kCredit * static_cast<double>(coefficient_.group);
  scale_to(counts, 1);
  for (size_t rung = 0; rung < used_; ++rung)
    weights_[rung] = counts[rung] * std::clamp(counts[rung] / weights_[rung], 0.5, 2.0);
  scale_to(std::span(weights_).first(used_), 1);
}

template Moments Ladder::denoise(View<const float>, double, View<float>, std::span<float>);
template Moments Ladder::denoise(View<const double>, double, View<double>, std::span<double>);

}  // namespace stela::bayes

// Prints how near the products that dominate every method come to one core's measured peak.

#define STELA_REGISTER_BLOCKS
#include "linalg/simd.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "../tests/bench/kernels.cpp"
#include <hwy/foreach_target.h>

#include "linalg/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace stela::HWY_NAMESPACE {

/// Multiplies and adds in registers, in enough chains to fill the pipelines. Returns the FLOPs.
template <class T>
double spin(T* cell) {
  constexpr int kChains = 12;
  constexpr int kRounds = 10000;
  const auto factor = hn::Set(Tag<T>(), *cell);
  hn::Vec<Tag<T>> chains[kChains];
  for (int chain = 0; chain < kChains; ++chain) chains[chain] = hn::Set(Tag<T>(), chain);
  for (int round = 0; round < kRounds; ++round) {
#pragma GCC unroll 12
    for (auto& chain : chains) chain = hn::MulAdd(factor, factor, chain);
  }
  for (const auto& chain : chains) cell[1] += sum_of(chain);
  return 2.0 * kLanes<T> * kChains * kRounds;
}

}  // namespace stela::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE

#include <array>
#include <chrono>
#include <functional>
#include <print>
#include <random>

#include "base/threads.hpp"
#include "linalg/packed.hpp"

namespace stela {
namespace {

constexpr size_t kTile = 48;

/// The best GFLOP/s over a fifth of a second of calls to `work`, which returns its FLOPs.
double best_rate(const std::function<double()>& work) {
  using Clock = std::chrono::steady_clock;
  double best = 0;
  for (const auto end = Clock::now() + std::chrono::milliseconds(200); Clock::now() < end;) {
    const auto start = Clock::now();
    const double flops = work();
    best = std::max(best, flops / static_cast<double>((Clock::now() - start).count()));
  }
  return best;
}

/// GFLOP/s of a product with a tile of signals, counting only their nonzero entries.
template <class T>
double product_rate(size_t rows, size_t cols, double density) {
  std::mt19937 random(0);
  std::bernoulli_distribution nonzero(density);
  Matrix<T> a(rows, cols), in(cols, kTile), out(rows, kTile);
  double flops = 0;
  for (size_t col = 0; col < cols; ++col) {
    std::fill_n(a.column(col).data(), rows, T{1});
    for (size_t signal = 0; signal < kTile; ++signal) {
      in(col, signal) = nonzero(random) ? 1 : 0;
      flops += 2 * static_cast<double>(rows) * in(col, signal);
    }
  }
  const PackedMatrix<T> packed{View<const T>(a)};
  return best_rate([&] {
    packed.multiply(in, out);
    return flops;
  });
}

template <class T>
void print_row(const std::string& target, std::string_view type) {
  std::array<T, 2> cells = {1, 0};
  const double peak = best_rate([&] { return STELA_DISPATCH(spin<T>)(cells.data()); });
  std::print("| {} | {} | {:.0f} |", target, type, peak);
  for (const double rate : {product_rate<T>(500, 250, 1), product_rate<T>(4000, 2000, 1),
                            product_rate<T>(250, 500, 0.1)}) {
    std::print(" {:.0f} ({:.0f}%) |", rate, 100 * rate / peak);
  }
  std::print("\n");
}

}  // namespace
}  // namespace stela

int main() {
  stela::set_threads(1);
  std::print("GFLOP/s on one core, in tiles of {} signals.\n\n", stela::kTile);
  std::print("| Target | Type | Peak | Aᵀr, 250×500 | Aᵀr, 2000×4000 | Ax, 10% nonzeros |\n");
  std::print("|---|---|---|---|---|---|\n");
  std::vector<std::string> targets = stela::simd_targets();
  if (targets.size() > 1) targets.pop_back();  // the portable fallback
  for (const std::string& target : targets) {
    stela::use_simd_target(target);
    stela::print_row<float>(target, "float32");
    stela::print_row<double>(target, "float64");
  }
}

#endif

#include "linalg/simd.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdlib>
#include <format>
#include <ranges>

#include "base/error.hpp"

namespace stela {
namespace {

std::atomic<std::size_t> chosen_index = 0;

std::string name_of(std::int64_t target) {
  std::string name = hwy::TargetName(target);
  std::transform(name.begin(), name.end(), name.begin(),
                 [](unsigned char letter) { return std::tolower(letter); });
  return name;
}

std::size_t index_of(std::int64_t target) {
  hwy::ChosenTarget choice;
  choice.Update(target);
  return choice.GetIndex();
}

/// The targets that were compiled and that this CPU runs, best first.
std::vector<std::int64_t> detect_targets() {
#if HWY_ARCH_X86
  // Highway's own answer needs its shared library, which calibrates a timer for 4 ms as it loads.
  const bool avx2 = __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma") &&
                    __builtin_cpu_supports("bmi2");
  const bool avx3 = avx2 && __builtin_cpu_supports("avx512vl") &&
                    __builtin_cpu_supports("avx512dq") && __builtin_cpu_supports("avx512bw");
  std::int64_t left =
      HWY_TARGETS & (HWY_STATIC_TARGET | (avx2 ? HWY_AVX2 : 0) | (avx3 ? HWY_AVX3 : 0));
  std::vector<std::int64_t> targets;
  for (; left != 0; left &= left - 1) targets.push_back(left & -left);
  return targets;
#else
  return hwy::SupportedAndGeneratedTargets();
#endif
}

const std::vector<std::int64_t>& available_targets() {
  static const std::vector<std::int64_t> targets = detect_targets();
  return targets;
}

}  // namespace

std::vector<std::string> simd_targets() {
  return available_targets() | std::views::transform(name_of) | std::ranges::to<std::vector>();
}

void use_simd_target(const std::string& name) {
  const auto found = std::ranges::find(available_targets(), name, name_of);
  if (found == available_targets().end()) {
    throw Error(std::format("STELA_SIMD is {} but this CPU has: {:s}", name,
                            simd_targets() | std::views::join_with(' ')));
  }
  chosen_index = index_of(*found);
}

std::string simd_target() {
  return name_of(*std::ranges::find(available_targets(), simd_index(), index_of));
}

bool has_spare_adders() {
#if HWY_ARCH_X86
  return simd_index() == index_of(HWY_AVX3) && __builtin_cpu_is("amd");
#else
  return false;
#endif
}

std::size_t simd_index() {
  if (chosen_index.load(std::memory_order_relaxed) == 0) {
    const char* asked = std::getenv("STELA_SIMD");
    use_simd_target(asked != nullptr && *asked != '\0' ? asked : simd_targets().front());
  }
  return chosen_index.load(std::memory_order_relaxed);
}

}  // namespace stela

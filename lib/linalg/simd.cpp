#include "linalg/simd.hpp"

#include <hwy/highway.h>

#include <algorithm>
#include <atomic>
#include <cctype>
#include <cstdlib>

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
  std::vector<std::string> names;
  for (const std::int64_t target : available_targets()) names.push_back(name_of(target));
  return names;
}

void use_simd_target(const std::string& name) {
  std::string known;
  for (const std::int64_t target : available_targets()) {
    if (name_of(target) == name) {
      hwy::ChosenTarget choice;
      choice.Update(target);
      chosen_index = choice.GetIndex();
      return;
    }
    known += " " + name_of(target);
  }
  throw Error("STELA_SIMD is " + name + " but this CPU has:" + known);
}

bool has_spare_adders() {
#if HWY_ARCH_X86
  hwy::ChosenTarget avx3;
  avx3.Update(HWY_AVX3);
  return simd_index() == avx3.GetIndex() && __builtin_cpu_is("amd");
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

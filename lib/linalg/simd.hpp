#pragma once

// Run-time dispatch for the Highway kernels. A kernel file includes this header first, is compiled
// once per target through <hwy/foreach_target.h>, and calls STELA_DISPATCH(kernel<T>)(...).

// The targets below AVX2 and the variants of AVX-512, which are the bits under HWY_AVX3, would only
// add build time. SVE is kept in its two fixed widths, which divide kAlignment.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | (HWY_AVX3 - 1) | HWY_SVE | HWY_SVE2)

#include <cstddef>
#include <string>
#include <vector>

namespace stela {

/// The instruction sets that this build and this CPU share, best first, in lower case.
std::vector<std::string> simd_targets();

/// Runs all kernels on one of simd_targets(). The default is STELA_SIMD if set, else the best.
void use_simd_target(const std::string& name);

/// The one in use.
std::string simd_target();

/// Whether the chosen target can add as fast beside its multiply-adds, with registers to spare:
/// AVX-512 on AMD's Zen.
bool has_spare_adders();

/// The chosen target's place in a table of kernels.
std::size_t simd_index();

}  // namespace stela

// As HWY_DYNAMIC_DISPATCH, which cannot take a template.
#define STELA_DISPATCH(kernel)                                                 \
  [] {                                                                         \
    static constexpr decltype(&HWY_STATIC_DISPATCH(kernel)) table[] = {        \
        nullptr, HWY_CHOOSE_TARGET_LIST(kernel), HWY_CHOOSE_FALLBACK(kernel)}; \
    return table[simd_index()];                                                \
  }()

#pragma once

// Run-time dispatch for the Highway kernels. A kernel file includes this header first, is compiled
// once per target through <hwy/foreach_target.h>, and calls STELA_DISPATCH(kernel<T>)(...).

// SVE's vectors cannot be elements of arrays. A file that keeps a block of them in registers
// defines STELA_REGISTER_BLOCKS first, and runs NEON there. Others get SVE's two fixed widths.
#ifdef STELA_REGISTER_BLOCKS
#define STELA_SKIPPED_SVE (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#else
#define STELA_SKIPPED_SVE (HWY_SVE | HWY_SVE2)
#endif

// The targets below AVX2 and the variants of AVX-512, which are the bits under HWY_AVX3, would only
// add build time.
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_SSE4 | (HWY_AVX3 - 1) | STELA_SKIPPED_SVE)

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

// As HWY_DYNAMIC_DISPATCH, which cannot take a template. A skipped target gets the next one.
#define STELA_DISPATCH(kernel)                                                 \
  [] {                                                                         \
    static constexpr decltype(&HWY_STATIC_DISPATCH(kernel)) table[] = {        \
        nullptr, HWY_CHOOSE_TARGET_LIST(kernel), HWY_CHOOSE_FALLBACK(kernel)}; \
    const auto* entry = table + simd_index();                                  \
    while (*entry == nullptr) ++entry;                                         \
    return *entry;                                                             \
  }()

#pragma once

#include <string>
#include <vector>

#include "plot/chart.hpp"

// Pictures of results. Each is drawn against its truth where there is one.
namespace stela::plot {

struct SignalOptions {
  std::string truth;   ///< a file with the array x; empty for that of the result's bundle
  size_t signal = 0;   ///< which one, or in a spectrum which group of --joint
  std::string angles;  ///< FROM:STEP:TO; empty for those that the bundle records
};

/// The entries of one signal. Complex ones are shown by their modulus.
Chart stem_chart(const std::string& file, const SignalOptions& options);

/// The power of each entry, averaged over the snapshots, against its angle.
Chart spectrum_chart(const std::string& file, const SignalOptions& options);

/// Grey images side by side, on one scale, each averaged down to at most `longest_side` pixels.
Chart image_chart(const std::vector<std::string>& files, const SignalOptions& options,
                  size_t longest_side);

}  // namespace stela::plot

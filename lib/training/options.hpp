#pragma once

#include <cstdint>
#include <functional>
#include <optional>
#include <string>
#include <vector>

#include "base/record.hpp"

namespace stela {

struct TrainOptions {
  std::string method = "lstela";
  std::size_t layers = 16;
  std::uint64_t seed = 0;
  std::string recipe = "fast";                      ///< one of recipe_names()
  std::optional<std::size_t> steps = std::nullopt;  ///< the most optimiser steps, in all
  std::optional<std::size_t> batch = std::nullopt;  ///< signals in a step
  double rate = 1;                                  ///< multiplies the recipe's learning rates
  std::optional<double> tau = std::nullopt;         ///< holds τ of the smoothed selection constant
  std::vector<double> support = {};                 ///< fixed trusted fractions; the last repeats
  bool tied = false;                                ///< all layers share their matrices
  bool whiten = false;

  std::string checkpoint = {};     ///< a path to keep one at, or empty
  double checkpoint_seconds = 20;  ///< the longest time between two
  bool resume = false;             ///< continues from that checkpoint, if there is one
  /// Called often with the fraction done and a few words on the state.
  std::function<void(double, const std::string&)> progress = {};
};

std::vector<std::string> recipe_names();

/// Throws a UsageError for a value out of range, or an option that the network would ignore.
void check_train_options(const TrainOptions& options);

/// The options that decide the result.
Record to_record(const TrainOptions& options);

}  // namespace stela

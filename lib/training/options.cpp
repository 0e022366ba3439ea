#include "training/options.hpp"

#include <cmath>
#include <format>

#include "base/error.hpp"
#include "networks/inference.hpp"
#include "networks/network.hpp"

namespace stela {
namespace {

void require(bool holds, const std::string& message) {
  if (!holds) throw UsageError(message);
}

}  // namespace

void check_train_options(const TrainOptions& options) {
  const Network& network = find_network(options.method);
  const auto recipes = recipe_names();
  require(std::find(recipes.begin(), recipes.end(), options.recipe) != recipes.end(),
          std::format("there is no recipe '{}'", options.recipe));
  require(options.layers >= 1 && options.layers <= kMostLayers,
          std::format("--layers must be from 1 to {}", kMostLayers));
  require(options.steps != 0U && options.batch != 0U, "--steps and --batch must be at least 1");
  require(options.rate > 0 && std::isfinite(options.rate), "--rate must be above 0");
  require(options.tau.value_or(0) >= 0 && std::isfinite(options.tau.value_or(0)),
          "--tau must not be negative");
  require(options.support.size() <= options.layers,
          std::format("--support has {} fractions but there are {} layers", options.support.size(),
                      options.layers));
  for (const double fraction : options.support)
    require(fraction >= 0 && fraction <= 1, "--support takes fractions from 0 to 1");
  require(!options.resume || !options.checkpoint.empty(),
          "--resume needs -o FILE, beside which the checkpoint is kept");

  const auto applies = [&](bool given, bool able, std::string_view option,
                           std::string_view reason) {
    require(!given || able,
            std::format("{} does not apply to {}, {}", option, network.name, reason));
  };
  applies(options.tau.has_value(), network.selects, "--tau", "which has no support selection");
  applies(!options.support.empty(), network.supports, "--support",
          "which has no fixed support fractions");
  applies(options.tied, network.has_matrices(), "--tied", "which learns no matrices");
  applies(options.whiten, network.whitens, "--whiten",
          "only to " + networks_that([](const Network& other) { return other.whitens; }));
}

Record to_record(const TrainOptions& options) {
  Record record{{"method", options.method},
                {"layers", integer(options.layers)},
                {"recipe", options.recipe},
                {"seed", integer(options.seed)}};
  if (options.steps) record.set("step_limit", integer(*options.steps));
  if (options.batch) record.set("batch", integer(*options.batch));
  if (options.rate != 1) record.set("rate", options.rate);
  if (options.tau) record.set("tau", *options.tau);
  std::string support;
  for (const double fraction : options.support)
    support += std::format("{}{}", support.empty() ? "" : ",", fraction);
  if (!support.empty()) record.set("support", support);
  if (options.tied) record.set("tied", true);
  if (options.whiten) record.set("whiten", true);
  return record;
}

}  // namespace stela

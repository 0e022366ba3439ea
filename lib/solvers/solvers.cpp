#include "solvers/solvers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "solvers/prune.hpp"
#include "solvers/registry.hpp"
#include "solvers/settings.hpp"

namespace stela {
namespace {

std::string solvers_taking(std::optional<Option> option) {
  return solver_names(option) | std::views::join_with(std::string_view(", ")) |
         std::ranges::to<std::string>();
}

const SolverEntry& find_solver(std::string_view name) {
  const auto found = std::ranges::find(solvers(), name, &SolverEntry::name);
  if (found != solvers().end()) return *found;
  throw UsageError(
      std::format("there is no solver called '{}'; choose from {}", name, solvers_taking({})));
}

void refuse_ignored(const SolverEntry& solver, const SolverOptions& options) {
  for (const Setting& setting : settings()) {
    if (!setting.given(options) || std::ranges::contains(solver.accepts, setting.option)) continue;
    throw UsageError(
        std::format("{} would ignore {}; leave it out, or use a --method that takes it: {}",
                    solver.name, setting.flag, solvers_taking(setting.option)));
  }
}

void require(bool condition, const char* message) {
  if (!condition) throw UsageError(message);
}

void check_ranges(const SolverOptions& options) {
  const auto in_range = [](double value) { return std::isfinite(value) && value >= 0; };
  require(std::ranges::all_of(options.lambda, in_range),
          "--lambda must be finite, and zero or more");
  require(std::ranges::all_of(options.lambda_ratio, in_range),
          "--lambda-ratio must be finite, and zero or more");
  require(in_range(options.noise.value_or(0)), "--noise must be finite, and zero or more");
  require(!options.tol || (in_range(*options.tol) && *options.tol > 0),
          "--tol must be finite and above zero");
  require(options.iterations != 0U, "--iterations must be 1 or more");
  require(options.max_iterations != 0U, "--max-iterations must be 1 or more");
  require(options.nonzeros != 0U, "--nonzeros must be 1 or more");
  require(options.joint != 0, "--joint must be 1 or more");
  require(in_range(options.ridge.value_or(0)), "--ridge must be finite, and zero or more");
  require(!options.prune || (*options.prune > 0 && *options.prune <= 1),
          "--prune is a probability, above 0 and at most 1");
}

int lambda_sources(const SolverOptions& options) {
  return static_cast<int>(!options.lambda.empty()) +
         static_cast<int>(!options.lambda_ratio.empty()) +
         static_cast<int>(options.lambda_search.has_value()) +
         static_cast<int>(options.noise.has_value()) + static_cast<int>(options.noise_oracle);
}

void refuse_order_of_complex(const SolverOptions& options) {
  for (const Setting& setting : settings()) {
    constexpr std::array ordered{Option::nonneg, Option::simplex, Option::bounds};
    if (!setting.given(options) || !std::ranges::contains(ordered, setting.option)) continue;
    throw UsageError(
        std::format("{} has no meaning for complex data; leave it out, or add --real if x is real",
                    setting.flag));
  }
}

}  // namespace

std::vector<std::string> solver_names(std::optional<Option> taking) {
  std::vector<std::string> names;
  for (const SolverEntry& solver : solvers()) {
    if (!taking || std::ranges::contains(solver.accepts, *taking)) names.emplace_back(solver.name);
  }
  return names;
}

std::string_view default_solver(const SolverOptions& options) {
  const bool penalised = options.simplex || options.lower || options.upper || options.ridge ||
                         options.standardize || lambda_sources(options) > 0;
  return penalised ? "lasso" : "auto";
}

void check_solver_options(std::string_view name, const SolverOptions& options) {
  refuse_ignored(find_solver(name), options);
  check_ranges(options);
  require(lambda_sources(options) <= 1,
          "--lambda, --lambda-ratio and --noise each set λ; give just one of them");
  require(!options.iterations || !(options.tol || options.max_iterations),
          "--iterations runs exactly so many, and would ignore --tol and --max-iterations; give "
          "one or the other");
  if (const auto check = find_solver(name).check) check(options);
}

std::unique_ptr<Method> make_solver(std::string_view name, const Operator& a,
                                    const SolverOptions& options) {
  check_solver_options(name, options);
  require(options.lambda.size() + options.lambda_ratio.size() <= 1,
          "several λ make a path, which gives several results; give one λ here");
  if (a.group() == 2) refuse_order_of_complex(options);
  const SolverEntry& solver = find_solver(name);
  a.require(solver.needs, name);
  if (!options.prune) return solver.make(a, options);
  SolverOptions likely = options;
  likely.probability = true;
  return with_pruning(solver.make(a, likely), a, options);
}

}  // namespace stela

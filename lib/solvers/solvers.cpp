#include "solvers/solvers.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "base/error.hpp"
#include "solvers/registry.hpp"

namespace stela {
namespace {

/// The names of the solvers that take an option, or of all.
std::string solvers_taking(std::optional<Option> option) {
  std::string names;
  for (const SolverEntry& solver : solvers()) {
    if (option && !std::ranges::contains(solver.accepts, *option)) continue;
    names += std::format("{}{}", names.empty() ? "" : ", ", solver.name);
  }
  return names;
}

const SolverEntry& find_solver(std::string_view name) {
  const auto found = std::ranges::find(solvers(), name, &SolverEntry::name);
  if (found != solvers().end()) return *found;
  throw UsageError(
      std::format("there is no solver called '{}'; choose from {}", name, solvers_taking({})));
}

void refuse_ignored(const SolverEntry& solver, const SolverOptions& options) {
  using enum Option;
  const std::tuple<Option, std::string_view, bool> given[] = {
      {lambda, "--lambda", !options.lambda.empty() || options.lambda_search},
      {lambda_ratio, "--lambda-ratio", !options.lambda_ratio.empty()},
      {noise, "--noise", options.noise.has_value()},
      {iterations, "--iterations", options.iterations.has_value()},
      {tol, "--tol", options.tol.has_value()},
      {max_iterations, "--max-iterations", options.max_iterations.has_value()},
      {nonneg, "--nonneg", options.nonneg},
      {debias, "--debias", options.debias},
      {weights, "--weights", static_cast<bool>(options.weights)},
      {nonzeros, "--nonzeros", options.nonzeros.has_value()},
      {single_precision, "--precision f32", options.precision == Precision::f32},
      {init, "--init", options.init},
      {joint, "--joint", options.joint != 1},
      {simplex, "--simplex", options.simplex},
      {bounds, "--lower or --upper", options.lower || options.upper},
      {ridge, "--ridge", options.ridge.has_value()},
      {standardize, "--standardize", options.standardize},
      {probability, "--probability or --prune", options.probability},
  };
  for (const auto& [option, spelling, is_given] : given) {
    if (!is_given || std::ranges::contains(solver.accepts, option)) continue;
    throw UsageError(
        std::format("{} would ignore {}; leave it out, or use a --method that takes it: {}",
                    solver.name, spelling, solvers_taking(option)));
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
}

int lambda_sources(const SolverOptions& options) {
  return static_cast<int>(!options.lambda.empty()) +
         static_cast<int>(!options.lambda_ratio.empty()) +
         static_cast<int>(options.lambda_search.has_value()) +
         static_cast<int>(options.noise.has_value());
}

}  // namespace

std::vector<std::string> solver_names() {
  std::vector<std::string> names;
  for (const SolverEntry& solver : solvers()) names.emplace_back(solver.name);
  return names;
}

std::string_view default_solver(const SolverOptions& options) {
  return lambda_sources(options) > 0 ? "lasso" : "auto";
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
  require(!options.nonneg || a.group() == 1,
          "--nonneg has no meaning for complex data; leave it out");
  const SolverEntry& solver = find_solver(name);
  a.require(solver.needs, name);
  return solver.make(a, options);
}

std::vector<PathStage> make_path(std::string_view name, const Operator& a,
                                 const SolverOptions& options) {
  check_solver_options(name, options);
  SolverOptions single = options;
  std::vector<double>& own = options.lambda.empty() ? single.lambda_ratio : single.lambda;
  std::vector<double> values = own;
  std::ranges::sort(values, std::greater<>());
  std::vector<PathStage> stages;
  for (const double value : values) {
    own = {value};
    stages.push_back({value, make_solver(name, a, single)});
  }
  return stages;
}

}  // namespace stela

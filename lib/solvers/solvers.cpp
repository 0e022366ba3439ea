#include "solvers/solvers.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <format>

#include "base/error.hpp"
#include "solvers/bayes/auto.hpp"
#include "solvers/bayes/vamp.hpp"
#include "solvers/lasso/lasso.hpp"
#include "solvers/omp/omp.hpp"

namespace stela {
namespace {

struct Solver {
  std::string_view name;
  std::string_view takes;  ///< its options, each between spaces
  /// Null for a LASSO solver, which its steps define.
  std::unique_ptr<Method> (*make)(const Dictionary&, const SolverOptions&) = nullptr;
  lasso::MakeSteps steps = nullptr;
};

constexpr std::string_view kLassoOptions =
    " --lambda --lambda-ratio --noise --iterations --tol --max-iterations --nonneg --debias"
    " --weights --init ";

constexpr std::array kSolvers{
    Solver{"auto", " --tol --max-iterations --nonneg --precision f32 ", make_auto},
    Solver{"lasso", kLassoOptions},
    Solver{"vamp", " --iterations --max-iterations --nonneg --precision f32 ", make_vamp},
    Solver{"omp", " --nonzeros --noise ", make_omp},
    Solver{"ista", kLassoOptions, nullptr, lasso::ista_steps},
    Solver{"fista", kLassoOptions, nullptr, lasso::fista_steps},
    Solver{"stela", kLassoOptions, nullptr, lasso::stela_steps},
    Solver{"n-stela", kLassoOptions, nullptr, lasso::n_stela_steps},
};

/// The names of the solvers that take an option, or of all for an empty one.
std::string solvers_taking(std::string_view option) {
  std::string names;
  for (const Solver& solver : kSolvers) {
    if (!option.empty() && solver.takes.find(std::format(" {} ", option)) == std::string_view::npos)
      continue;
    names += std::format("{}{}", names.empty() ? "" : ", ", solver.name);
  }
  return names;
}

const Solver& find_solver(std::string_view name) {
  const auto* found = std::ranges::find(kSolvers, name, &Solver::name);
  if (found != kSolvers.end()) return *found;
  throw UsageError(
      std::format("there is no solver called '{}'; choose from {}", name, solvers_taking("")));
}

void refuse_ignored(const Solver& solver, const SolverOptions& options) {
  const std::pair<std::string_view, bool> given[] = {
      {"--lambda", !options.lambda.empty() || options.lambda_search},
      {"--lambda-ratio", !options.lambda_ratio.empty()},
      {"--noise", options.noise.has_value()},
      {"--iterations", options.iterations.has_value()},
      {"--tol", options.tol.has_value()},
      {"--max-iterations", options.max_iterations.has_value()},
      {"--nonneg", options.nonneg},
      {"--debias", options.debias},
      {"--weights", static_cast<bool>(options.weights)},
      {"--nonzeros", options.nonzeros.has_value()},
      {"--precision f32", options.precision == Precision::f32},
      {"--init", options.init},
  };
  for (const auto& [option, is_given] : given) {
    if (!is_given || solver.takes.find(std::format(" {} ", option)) != std::string_view::npos)
      continue;
    throw UsageError(
        std::format("{} would ignore {}; leave it out, or use a --method that takes it: {}",
                    solver.name, option, solvers_taking(option)));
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
  for (const Solver& solver : kSolvers) names.emplace_back(solver.name);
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
  require(name != "omp" || options.nonzeros || options.noise,
          "omp needs to know when to stop; give --nonzeros or --noise");
}

std::unique_ptr<Method> make_solver(std::string_view name, const Dictionary& dictionary,
                                    const SolverOptions& options) {
  check_solver_options(name, options);
  require(options.lambda.size() + options.lambda_ratio.size() <= 1,
          "several λ make a path, which gives several results; give one λ here");
  require(!options.nonneg || dictionary.group() == 1,
          "--nonneg has no meaning for complex data; leave it out");
  const Solver& solver = find_solver(name);
  if (solver.make != nullptr) return solver.make(dictionary, options);
  return lasso::make_method(solver.name, solver.steps, dictionary, options);
}

std::vector<PathStage> make_path(std::string_view name, const Dictionary& dictionary,
                                 const SolverOptions& options) {
  check_solver_options(name, options);
  SolverOptions single = options;
  std::vector<double>& own = options.lambda.empty() ? single.lambda_ratio : single.lambda;
  std::vector<double> values = own;
  std::ranges::sort(values, std::greater<>());
  std::vector<PathStage> stages;
  for (const double value : values) {
    own = {value};
    stages.push_back({value, make_solver(name, dictionary, single)});
  }
  return stages;
}

}  // namespace stela

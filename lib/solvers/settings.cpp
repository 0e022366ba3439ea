#include "solvers/settings.hpp"

#include <algorithm>
#include <array>
#include <format>

namespace stela {
namespace {

Value recorded(bool flag) { return flag ? Value(true) : Value(); }
Value recorded(std::optional<double> number) { return number ? Value(*number) : Value(); }
Value recorded(std::optional<size_t> count) { return count ? integer(*count) : Value(); }

/// Its one number, else only that it was given.
Value recorded(const Array& array) {
  if (array.layout() != Layout{1, 1}) return recorded(static_cast<bool>(array));
  return array.reals<double>()(0, 0);
}

/// One λ as a number, and a path as text.
Value recorded(std::vector<double> values) {
  if (values.size() < 2) return values.empty() ? Value() : values[0];
  std::ranges::sort(values, std::greater());
  std::string list;
  for (const double value : values) list += std::format("{}{}", list.empty() ? "" : ",", value);
  return list;
}

template <auto Field>
Value field(const SolverOptions& options) {
  return recorded(options.*Field);
}

template <auto Field, auto Oracle>
Value field_or_oracle(const SolverOptions& options) {
  return options.*Oracle ? "oracle" : recorded(options.*Field);
}

Value lambda_field(const SolverOptions& options) {
  if (!options.lambda_search) return recorded(options.lambda);
  return options.lambda_search == LambdaSearch::cv ? "cv" : "oracle";
}

Value joint_field(const SolverOptions& options) {
  if (options.joint == kJointAll) return "all";
  return options.joint == 1 ? Value() : integer(options.joint);
}

Value precision_field(const SolverOptions& options) {
  return options.precision == Precision::f32 ? "f32" : Value();
}

using Options = SolverOptions;

constexpr std::array kSettings{
    Setting{"--lambda", Option::lambda, lambda_field},
    Setting{"--lambda-ratio", Option::lambda_ratio, field<&Options::lambda_ratio>},
    Setting{"--noise", Option::noise, field_or_oracle<&Options::noise, &Options::noise_oracle>},
    Setting{"--iterations", Option::iterations, field<&Options::iterations>},
    Setting{"--tol", Option::tol, field<&Options::tol>},
    Setting{"--max-iterations", Option::max_iterations, field<&Options::max_iterations>},
    Setting{"--nonzeros", Option::nonzeros,
            field_or_oracle<&Options::nonzeros, &Options::nonzeros_oracle>},
    Setting{"--nonneg", Option::nonneg, field<&Options::nonneg>},
    Setting{"--debias", Option::debias, field<&Options::debias>},
    Setting{"--weights", Option::weights, field<&Options::weights>},
    Setting{"--init", Option::init, field<&Options::init>},
    Setting{"--joint", Option::joint, joint_field},
    Setting{"--simplex", Option::simplex, field<&Options::simplex>},
    Setting{"--lower", Option::bounds, field<&Options::lower>},
    Setting{"--upper", Option::bounds, field<&Options::upper>},
    Setting{"--ridge", Option::ridge, field<&Options::ridge>},
    Setting{"--standardize", Option::standardize, field<&Options::standardize>},
    Setting{"--prune", Option::probability, field<&Options::prune>},
    Setting{"--probability", Option::probability, field<&Options::probability>},
    Setting{"--precision f32", Option::single_precision, precision_field},
};

}  // namespace

std::string Setting::field() const {
  std::string name(flag.substr(2, flag.find(' ') - 2));
  std::ranges::replace(name, '-', '_');
  return name;
}

std::span<const Setting> settings() { return kSettings; }

std::vector<double> path_values(const SolverOptions& options) {
  std::vector<double> values = options.lambda.empty() ? options.lambda_ratio : options.lambda;
  std::ranges::sort(values, std::greater());
  return values;
}

}  // namespace stela

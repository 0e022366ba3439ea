#include "api/methods.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "api/stages.hpp"
#include "base/error.hpp"
#include "networks/inference.hpp"

namespace stela {
namespace {

/// One λ as a number; a path as text, in the order in which it is solved.
Value lambda_value(std::vector<double> values) {
  if (values.size() == 1) return values[0];
  std::sort(values.rbegin(), values.rend());
  std::string list;
  for (const double value : values) list += std::format("{}{}", list.empty() ? "" : ",", value);
  return list;
}

/// The settings that only solvers have, named like their options.
Record solver_settings(const SolverOptions& options) {
  Record given;
  if (!options.lambda.empty()) given.set("lambda", lambda_value(options.lambda));
  if (!options.lambda_ratio.empty()) given.set("lambda_ratio", lambda_value(options.lambda_ratio));
  if (options.lambda_search) {
    given.set("lambda", std::string(options.lambda_search == LambdaSearch::cv ? "cv" : "oracle"));
  }
  if (options.noise) given.set("noise", *options.noise);
  if (options.iterations) given.set("iterations", integer(*options.iterations));
  if (options.tol) given.set("tol", *options.tol);
  if (options.max_iterations) given.set("max_iterations", integer(*options.max_iterations));
  if (options.nonzeros) given.set("nonzeros", integer(*options.nonzeros));
  if (options.nonneg) given.set("nonneg", true);
  if (options.debias) given.set("debias", true);
  if (options.weights) given.set("weights", true);
  if (options.init) given.set("init", true);
  return given;
}

void check_network_options(const SolveOptions& options, const Model& model) {
  if (!options.method.empty() && options.method != model.method) {
    throw UsageError(std::format("--method {} contradicts the model, which is {}; give only one",
                                 options.method, model.method));
  }
  if (const Record ignored = solver_settings(options); !ignored.empty()) {
    std::string option = ignored.begin()->first;
    std::replace(option.begin(), option.end(), '_', '-');
    throw UsageError(
        std::format("--{} does not apply to a trained network; drop it or --model", option));
  }
}

}  // namespace

std::string method_name(const SolveOptions& options) {
  if (options.model) return options.model->method;
  return options.method.empty() ? std::string(default_solver(options)) : options.method;
}

bool is_path(const SolveOptions& options) {
  return options.lambda.size() > 1 || options.lambda_ratio.size() > 1;
}

void check_solve_options(const SolveOptions& options) {
  if (options.model) return check_network_options(options, *options.model);
  const std::vector<std::string> networks = network_names();
  if (std::count(networks.begin(), networks.end(), options.method) > 0) {
    throw UsageError(std::format(
        "{0} is a network: train it with `stela train --method {0}`, then give --model FILE",
        options.method));
  }
  check_solver_options(method_name(options), options);
}

Record to_record(const SolveOptions& options) {
  Record record{{"method", method_name(options)}};
  copy_fields(solver_settings(options), record);
  if (options.precision) {
    record.set("precision", std::string(options.precision == Precision::f32 ? "f32" : "f64"));
  }
  if (options.model) {
    record.set("layers", integer(options.model->layers));
    copy_fields(options.model->training, record, "train_");
  }
  return record;
}

std::vector<PathStage> bind_method(const SolveOptions& options, const Dictionary& dictionary,
                                   Precision measurements) {
  check_solve_options(options);
  if (is_path(options)) {
    return make_path(method_name(options), dictionary, options);
  }
  std::vector<PathStage> stages(1);
  stages[0].method = options.model ? make_network_method(*options.model, dictionary,
                                                         options.precision.value_or(measurements))
                                   : make_solver(method_name(options), dictionary, options);
  return stages;
}

void Summary::add(const Outcome& outcome) {
  ++count;
  unconverged += outcome.status == Status::unconverged;
  unfamiliar += outcome.status == Status::unfamiliar;
  iterations += outcome.iterations;
  most_iterations = std::max(most_iterations, outcome.iterations);
  worst_gap = std::fmax(worst_gap, outcome.gap);
  ++methods[outcome.method];
}

void record_counts(const Summary& summary, Record& record) {
  record.set("count", integer(summary.count));
  record.set("unconverged", integer(summary.unconverged));
  record.set("unfamiliar", integer(summary.unfamiliar));
  if (to_text(record.get("method")) != "auto") return;
  for (const auto& [method, count] : summary.methods) {
    record.set(std::format("chose_{}", method), integer(count));
  }
}

std::string chosen_method(const Record& record) {
  std::string chosen;
  double most = 0;
  for (const std::string& method : solver_names()) {
    if (const double count = record.number("chose_" + method).value_or(0); count > most) {
      chosen = method;
      most = count;
    }
  }
  return chosen;
}

}  // namespace stela

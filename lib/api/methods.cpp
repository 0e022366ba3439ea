#include "api/methods.hpp"

#include <algorithm>
#include <cmath>
#include <format>

#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "networks/inference.hpp"
#include "solvers/settings.hpp"

namespace stela {
namespace {

constexpr std::string_view kChose = "chose_";

void check_network_options(const SolveOptions& options, const Model& model) {
  if (!options.method.empty() && options.method != model.method) {
    throw UsageError(std::format("--method {} contradicts the model, which is {}; give only one",
                                 options.method, model.method));
  }
  if (options.intercept && model.dictionary) {
    throw UsageError(std::format(
        "{} has learned matrices for A as it is, which --intercept would centre; use lstela, or "
        "solve without --model",
        model.method));
  }
  for (const Setting& setting : settings()) {
    const bool taken =
        setting.option == Option::single_precision || setting.option == Option::joint;
    if (taken || !setting.given(options)) continue;
    throw UsageError(
        std::format("{} does not apply to a trained network; drop it or --model", setting.flag));
  }
}

void check_basis(const SolveOptions& options) {
  if (options.basis.empty()) {
    if (options.levels) throw UsageError("--levels are those of a wavelet; give --basis too");
  } else if (options.nonneg || options.simplex || options.lower || options.upper) {
    throw UsageError(
        "under --basis, a constraint would hold for the coefficients and not for the signal; drop "
        "one or the other");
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

bool is_told_truth(const SolveOptions& options) {
  return options.lambda_search == LambdaSearch::oracle || options.noise_oracle ||
         options.nonzeros_oracle;
}

void check_solve_options(const SolveOptions& options) {
  check_basis(options);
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
  for (const Setting& setting : settings()) {
    if (setting.given(options)) record.set(setting.field(), setting.value(options));
  }
  if (options.precision == Precision::f64) record.set("precision", "f64");
  if (options.intercept) record.set("intercept", true);
  if (options.real) record.set("real", true);
  if (!options.basis.empty()) record.set("basis", options.basis);
  if (options.levels) record.set("levels", integer(*options.levels));
  if (!options.shape.empty()) record.set("shape", shape_argument(options.shape));
  if (options.model) {
    record.set("layers", integer(options.model->layers));
    copy_fields(options.model->training, record, "train_");
  }
  return record;
}

size_t group_size(size_t joint, size_t count) {
  if (joint == kJointAll) return std::max<size_t>(count, 1);
  if (count % joint == 0) return joint;
  throw Error(
      std::format("--joint {0} ties each {0} signals, but there are {1}; give a multiple of {0}",
                  joint, count));
}

void Summary::add(const Outcome& outcome) {
  ++count;
  unconverged += outcome.status == Status::unconverged;
  unfamiliar += outcome.status == Status::unfamiliar;
  diverged += outcome.status == Status::diverged;
  if (!outcome.cause.empty()) ++causes[outcome.cause];
  iterations += outcome.iterations;
  most_iterations = std::max(most_iterations, outcome.iterations);
  worst_gap = std::fmax(worst_gap, outcome.gap);
  ++methods[outcome.method];
}

void record_counts(const Summary& summary, Record& record) {
  record.set("count", integer(summary.count));
  record.set("unconverged", integer(summary.unconverged));
  record.set("unfamiliar", integer(summary.unfamiliar));
  record.set("diverged", integer(summary.diverged));
  if (to_text(record.get("method")) != "auto") return;
  for (const auto& [method, count] : summary.methods) {
    record.set(std::string(kChose).append(method), integer(count));
  }
}

std::string chosen_method(const Record& record) {
  std::string chosen;
  double most = 0;
  for (const auto& [field, value] : record) {
    const double count = field.starts_with(kChose) ? record.number(field).value_or(0) : 0;
    if (count <= most) continue;
    chosen = field.substr(kChose.size());
    most = count;
  }
  return chosen;
}

}  // namespace stela

#include "api/train_job.hpp"

#include <filesystem>
#include <format>

#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "io/model_file.hpp"
#include "io/operator_file.hpp"
#include "io/table.hpp"
#include "networks/network.hpp"
#include "training/appraisal.hpp"
#include "training/train.hpp"

namespace stela {
namespace {

namespace fs = std::filesystem;

Format model_format(const TrainJob& job) {
  const bool matrices = find_network(job.options.method).has_matrices();
  const Format format =
      output_format(job.output, job.format, matrices ? Format::npz : Format::json);
  if (matrices && format != Format::npz) {
    throw UsageError(
        std::format("{} learns matrices, so its model must be saved as .npz", job.options.method));
  }
  if (format != Format::npz && format != Format::json)
    throw UsageError("a model is saved as .json or .npz");
  return format;
}

/// Beside an output that is, or will be, an ordinary file.
std::string checkpoint_path(const std::string& output) {
  const bool stream = output == "-" || output.starts_with("/dev/") ||
                      (fs::exists(output) && !fs::is_regular_file(output));
  return stream ? "" : output + ".ckpt";
}

TrainingData load_data(const TrainJob& job) {
  const Input input = open_input(job.input);
  const Reader a = matrix_of(input, "A");
  const bool has_pairs = input.container && input.find("b");
  if (job.signals && has_pairs) {
    throw UsageError(std::format(
        "{0} holds its own signals; to draw others for its dictionary, give {0}:A", input.name));
  }
  if (!has_pairs) {
    SignalModel signals = job.signals.value_or(SignalModel());
    signals.joint = job.joint.value_or(1);
    return {read_operator(a, job.complex), signals, job.options.seed};
  }
  if (!input.find("x"))
    throw Error(std::format("{} has no true signals x to learn from; it holds {}", input.name,
                            input.contents()));

  const Reader b = signals_of(input, "b", false, measurement_length(a));
  const Reader x = signals_of(input, "x", false, signal_length(a));
  require_same_count(b, x);
  Record origin;
  const Record generated = last_stage(input.stages, "gen-data");
  for (const auto& [name, value] : generated) {
    if (name == "seed") origin.set("data_seed", value);
    if (name == "sparsity" || name == "nonzeros" || name == "snr" || name == "amplitude")
      origin.set(name, value);
  }
  const auto joint =
      static_cast<size_t>(std::clamp(generated.number("joint").value_or(1), 1.0, 1e9));
  return {read_operator(a, x.layout().complex || b.layout().complex), Examples{x.read(), b.read()},
          job.options.seed, job.joint.value_or(joint), origin};
}

void check_gradients(const TrainingData& data, const TrainOptions& options,
                     const Listener& listener) {
  const GradientCheck check = check_training_gradient(data, options);
  if (!check.passed()) throw Error("the gradient check failed: " + check.describe());
  listener.note("the gradient check passed: " + check.describe());
}

void write_curve(const std::vector<Record>& curve, Output& log, const std::string& path) {
  TableWriter table(log, path.ends_with(".json") ? TableFormat::json : TableFormat::csv);
  for (const Record& row : curve) table.append(row);
  table.finish();
  log.commit();
}

}  // namespace

std::optional<std::string> run_train_job(const TrainJob& job, const Listener& listener) {
  TrainOptions options = job.options;
  options.checkpoint = checkpoint_path(job.output);
  check_train_options(options);
  if (job.check_only) {
    check_gradients(load_data(job), options, listener);
    return std::nullopt;
  }

  const Format format = model_format(job);
  Output output(job.output, {job.input});
  if (is_binary(format)) output.require_binary();
  std::optional<Output> log;
  if (!job.log.empty()) {
    if (fs::weakly_canonical(job.log) == fs::weakly_canonical(job.output))
      throw UsageError("--log and the model need separate files");
    log.emplace(job.log, std::vector{job.input});
  }

  const TrainingData data = load_data(job);
  if (job.check_gradients) check_gradients(data, options, listener);
  TrainSummary summary = train(data, options);
  const Appraisal appraisal = appraise(summary.model, data);
  if (appraisal.fault) summary.model.training.set("useless", true);
  if (log) write_curve(summary.curve, *log, job.log);
  write_model(summary.model, output, format);
  if (!options.checkpoint.empty()) fs::remove(options.checkpoint);
  listener.detail(std::format("{}the NMSE on validation signals is {:.2f} dB",
                              summary.resumed ? "resumed from the checkpoint; " : "",
                              summary.validation_db));
  listener.note(appraisal.comparison);
  return appraisal.fault;
}

}  // namespace stela

#include "api/solve_input.hpp"

#include <format>

#include "api/files.hpp"
#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "base/text.hpp"

namespace stela {
namespace {

Array load_vector(const Reader& vector, std::string_view option) {
  if (vector.cols() != 1 || vector.layout().complex) {
    throw Error(std::format("{} is {} {}, but {} takes a real vector", vector.name(),
                            vector.layout().shape(), vector.layout().type(), option));
  }
  return vector.read();
}

/// A number, or a file in which infinity leaves an entry unbounded.
Array load_bound(const std::string& argument, std::string_view option) {
  if (const std::optional<double> number = to_number(argument)) {
    return Array::borrow({1, 1}, &*number).clone();
  }
  const Reader bound = signals_of(open_input(argument), option.substr(2), false, std::nullopt);
  return load_vector(bound.unchecked(), option).as(Precision::f64, false);
}

/// The dictionary that came with the measurements or the model.
Reader implied_dictionary(const SolveJob& job, const Input& source) {
  if (Reader a = source.find("A")) return a;
  if (job.options.model && job.options.model->dictionary) {
    return {job.model, job.options.model->dictionary};
  }
  throw UsageError(std::format("{} holds no dictionary A; give one with --dict FILE", source.name));
}

/// Where shard `index` of `count` starts, without overflow.
size_t shard_start(size_t signals, size_t index, size_t count) {
  return signals / count * index + signals % count * index / count;
}

void copy_columns(Writer& writer, const std::string& name, const Reader& matrix, size_t first,
                  size_t count, bool one_dimensional) {
  Layout layout = matrix.layout();
  layout.cols = count;
  writer.begin(name, layout, one_dimensional);
  const size_t step = block_columns(layout);
  for (size_t at = 0; at < count; at += step) {
    writer.append(matrix.read(first + at, std::min(step, count - at)));
  }
}

}  // namespace

void load_solve_options(SolveJob& job) {
  SolveOptions& options = job.options;
  if (!job.model.empty()) options.model = load_model(job.model);
  if (!job.weights.empty()) {
    options.weights = load_vector(
        signals_of(open_input(job.weights), "weights", false, std::nullopt), "--weights");
  }
  if (!job.lower.empty()) options.lower = load_bound(job.lower, "--lower");
  if (!job.upper.empty()) options.upper = load_bound(job.upper, "--upper");
  options.probability = !job.probability.empty();
  options.init = !job.start.empty();
  check_solve_options(options);
}

SolveInput::SolveInput(const SolveJob& job)
    : source(open_input(job.input)),
      bundle(is_bundle(source)),
      own_dictionary_(!job.dictionary.empty()),
      own_truth_(!job.truth.empty()),
      sharded_(job.shard.has_value()) {
  if (bundle) stages = source.stages;
  if (own_dictionary_) {
    const Input dictionary = open_input(job.dictionary);
    a = matrix_of(dictionary, "A");
    std::erase(stages, last_stage(stages, "gen-dict"));
    const Record origin = last_stage(dictionary.stages, "gen-dict");
    if (!origin.empty()) stages.insert(stages.begin(), origin);
  } else {
    a = implied_dictionary(job, source);
  }
  b = signals_of(source, "b", job.signals_in_rows, measurement_length(a));
  complex = a.layout().complex || b.layout().complex;
  one_dimensional = b.one_dimensional() && b.cols() == 1 && !job.shard;

  const auto open_signals = [&](const Input& input, std::string_view member) {
    Reader signals = signals_of(input, member, job.signals_in_rows, signal_length(a));
    require_same_count(signals, b);
    return signals;
  };
  const bool oracle = is_told_truth(job.options);
  if (own_truth_) {
    truth = open_signals(open_input(job.truth), "x");
  } else if (bundle && source.find("x") && (oracle || job.trace || job.shard)) {
    truth = open_signals(source, "x");
  }
  if (oracle && !truth) {
    throw UsageError("an oracle needs the truth: a bundle with x, or --truth FILE");
  }
  if (!job.start.empty()) start = open_signals(open_input(job.start), "x_hat");
  if (job.options.weights && job.options.weights.rows() != a.cols()) {
    throw Error(std::format("{} holds {} weights but {}; give one for each column", job.weights,
                            job.options.weights.rows(), signal_length(a).reason));
  }

  const Shard shard = job.shard.value_or(Shard());
  joint = group_size(job.options.joint, b.cols());
  const size_t groups = b.cols() / joint;
  first = joint * shard_start(groups, shard.index, shard.count);
  count = joint * shard_start(groups, shard.index + 1, shard.count) - first;
}

bool SolveInput::replaces(const std::string& member) const {
  if (member == "A") return own_dictionary_;
  if (member == "b") return sharded_;
  if (member == "x") return truth && (own_truth_ || sharded_);
  const bool solved_before = !last_stage(stages, "solve").empty();
  return member == "x_hat" ||
         (solved_before && (member == "trace" || member.starts_with("x_hat_")));
}

std::vector<std::string> SolveInput::pass_on(Writer& writer) const {
  const auto is_new = [&](const std::string& name) {
    return !bundle || !source.find(name) || replaces(name);
  };
  if (is_new("A")) writer.write("A", a);
  if (is_new("b")) copy_columns(writer, "b", b, first, count, one_dimensional);
  if (truth && is_new("x")) copy_columns(writer, "x", truth, first, count, one_dimensional);
  std::vector<std::string> dropped;
  for (const Member& member : source.members) {
    if (bundle && !replaces(member.name) && !writer.pass_on(member)) dropped.push_back(member.name);
  }
  return dropped;
}

}  // namespace stela

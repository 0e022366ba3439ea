#include "api/solve_input.hpp"

#include <format>

#include "api/files.hpp"
#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/named_table.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

/// An entry for each column of A, as a vector or in the shape of the signal.
Array load_entries(const Reader& stored, std::string_view option) {
  if (stored.layout().complex) {
    throw Error(std::format("{} is complex, but {} takes real numbers", stored.name(), option));
  }
  return stored.flattened().read().as(Precision::f64, false);
}

/// A number, or a file in which infinity leaves an entry unbounded.
Array load_bound(const std::string& argument, std::string_view option) {
  if (const std::optional<double> number = to_number(argument)) {
    return Array::borrow({1, 1}, &*number).clone();
  }
  return load_entries(open_input(argument).array(option.substr(2)).unchecked(), option);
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

}  // namespace

void load_solve_options(SolveJob& job) {
  SolveOptions& options = job.options;
  if (!job.model.empty()) options.model = load_model(job.model);
  if (!job.weights.empty()) {
    options.weights = load_entries(open_input(job.weights).array("weights"), "--weights");
  }
  if (!job.lower.empty()) options.lower = load_bound(job.lower, "--lower");
  if (!job.upper.empty()) options.upper = load_bound(job.upper, "--upper");
  options.joint = job.joint.value_or(options.joint);
  options.probability = !job.probability.empty();
  options.init = !job.start.empty();
  check_solve_options(options);
}

SolveInput::SolveInput(const SolveJob& job, const Listener& listener) : job_(job) {
  job.target.empty() ? open_problem() : open_table(listener);
  complex = a.layout().complex || b.layout().complex;
  batch_axis = has_batch_axis(b) || job.shard;
  open_references();

  const Shard shard = job.shard.value_or(Shard());
  joint = group_size(job.joint.value_or(implied_joint()), b.cols());
  const size_t groups = b.cols() / joint;
  first = joint * shard_start(groups, shard.index, shard.count);
  count = joint * shard_start(groups, shard.index + 1, shard.count) - first;
}

void SolveInput::open_table(const Listener& listener) {
  if (!job_.input.empty() || job_.signals_in_rows) {
    throw UsageError(
        "--target takes A and b from the columns of one table, so it goes with neither "
        "measurements nor --signals-in-rows");
  }
  NamedTable table = read_named_table(job_.dictionary, job_.target);
  a = table.a;
  b = table.b;
  names = std::move(table.names);
  for (const std::string& name : table.skipped) {
    listener.note(std::format("left out the column {}, which is text or an index", excerpt(name)));
  }
}

void SolveInput::open_problem() {
  source = open_input(job_.input);
  bundle = is_bundle(source);
  if (bundle) stages = source.stages;
  if (job_.dictionary.empty()) {
    a = implied_dictionary(job_, source);
  } else {
    const Input dictionary = open_input(job_.dictionary);
    a = matrix_of(dictionary, "A");
    std::erase(stages, last_stage(stages, "gen-dict"));
    const Record origin = last_stage(dictionary.stages, "gen-dict");
    if (!origin.empty()) stages.insert(stages.begin(), origin);
  }
  b = signals_of(source, "b", job_.signals_in_rows, measurement_length(a));
}

void SolveInput::open_references() {
  const SignalLength length = signal_length(a, job_.options.shape);
  signal = length.shape;
  const bool oracle = is_told_truth(job_.options);
  if (!job_.truth.empty()) {
    truth = signals_of(open_input(job_.truth), "x", job_.signals_in_rows, length);
  } else if (bundle && source.find("x") && (oracle || job_.trace || job_.shard)) {
    truth = signals_of(source, "x", false, length);
  }
  if (oracle && !truth) {
    throw UsageError("an oracle needs the truth: a bundle with x, or --truth FILE");
  }
  if (!job_.start.empty()) {
    const Input earlier = open_input(job_.start);
    start = job_.options.intercept ? estimates_of(earlier, {}, job_.signals_in_rows, length).x_hat
                                   : signals_of(earlier, "x_hat", job_.signals_in_rows, length);
  }
  require_same_count(truth, b);
  require_same_count(start, b);
}

/// Constraints hold for each signal alone, so they leave a bundle's groups aside.
size_t SolveInput::implied_joint() const {
  const SolveOptions& options = job_.options;
  if (options.joint != 1 || options.simplex || options.lower || options.upper) return options.joint;
  const Record origin = options.model ? options.model->training : last_stage(stages, "gen-data");
  return count_in(origin, "joint").value_or(1);
}

bool SolveInput::replaces(const std::string& member) const {
  if (member == "A") return !job_.dictionary.empty();
  if (member == "b") return job_.shard.has_value();
  if (member == "x") return truth && (!job_.truth.empty() || job_.shard);
  if (member == "x_hat") return true;
  const Record before = last_stage(stages, "solve");
  const auto written = [&](std::string_view setting) { return before.get(setting) != Value(); };
  if (member == "trace" || member.starts_with("x_hat_")) return !before.empty();
  if (member == kPenaltyWeights) return written("weights") || job_.options.weights;
  if (member == "probability") return written("probability") || job_.options.probability;
  if (member == "intercept") return written("intercept") || job_.options.intercept;
  return member.starts_with("intercept_") && written("intercept");
}

std::vector<std::string> SolveInput::pass_on(Writer& writer) const {
  const auto is_new = [&](const std::string& name) {
    return !bundle || !source.find(name) || replaces(name);
  };
  const auto write_signals = [&](const std::string& name, const Reader& signals,
                                 const Shape& shape) {
    Layout layout = signals.layout();
    layout.cols = count;
    writer.begin(name, layout, stored_shape(shape, count, batch_axis, Format::npz));
    const size_t step = block_columns(layout);
    for (size_t at = 0; at < count; at += step) {
      writer.append(signals.read(first + at, std::min(step, count - at)));
    }
  };
  if (is_new("A")) writer.write("A", a);
  if (is_new("b")) write_signals("b", b, measurement_length(a).shape);
  if (truth && is_new("x")) write_signals("x", truth, signal);
  if (job_.options.weights) writer.write(std::string(kPenaltyWeights), job_.options.weights);
  std::vector<std::string> dropped;
  for (const Member& member : source.members) {
    if (bundle && !replaces(member.name) && !writer.pass_on(member)) dropped.push_back(member.name);
  }
  return dropped;
}

void SolveInput::verify() const {
  for (const Reader& signals : {b, truth, start}) signals.verify();
}

}  // namespace stela

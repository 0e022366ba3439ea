#include "api/eval_result.hpp"

#include <array>
#include <format>

#include "api/blocks.hpp"
#include "api/posed_problem.hpp"
#include "api/solve_input.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "io/named_table.hpp"
#include "io/operator_file.hpp"
#include "metrics/trace.hpp"

namespace stela {
namespace {

std::optional<Input> open_if_named(const std::string& argument) {
  return argument.empty() ? std::nullopt : std::optional(open_input(argument));
}

Input input_of(const Reader& matrix) {
  Input input;
  input.name = matrix.name();
  input.members.push_back(matrix_member({}, matrix));
  return input;
}

Record stage_of(const Input* input, std::string_view tool) {
  return input != nullptr && input->container ? last_stage(input->stages, tool) : Record();
}

bool has(const Record& record, std::string_view field) { return record.get(field) != Value(); }

}  // namespace

References::References(const EvalJob& job) : truth(open_if_named(job.truth)) {
  if (job.target.empty()) {
    dictionary = open_if_named(job.dictionary);
    measurements = open_if_named(job.measurements);
    return;
  }
  if (job.dictionary.empty() || !job.measurements.empty()) {
    throw UsageError("--target takes A and b from the table of --dict, with no --measurements");
  }
  const NamedTable table = read_named_table(job.dictionary, job.target);
  dictionary = input_of(table.a);
  measurements = input_of(table.b);
}

const Input* References::source(const std::optional<Input>& named, std::string_view member,
                                const Input& result) const {
  if (named) return &*named;
  for (const Input* input :
       {&result, truth ? &*truth : nullptr, measurements ? &*measurements : nullptr}) {
    if (input != nullptr && is_bundle(*input) && input->find(member)) return input;
  }
  return nullptr;
}

Evaluation::Evaluation(const EvalJob& job, const References& references, const std::string& file)
    : job_(job),
      result_(open_input(file)),
      a_source_(references.source(references.dictionary, "A", result_)),
      b_source_(references.source(references.measurements, "b", result_)),
      x_source_(references.source(references.truth, "x", result_)) {
  check_sources();
  if (a_source_ != nullptr) a_ = matrix_of(*a_source_, "A");
  describe(file);
}

void Evaluation::check_sources() const {
  if (is_bundle(result_) && !result_.find("x_hat") && result_.find("b")) {
    throw Error(
        std::format("{} holds no estimate x_hat; pass it through stela solve first", result_.name));
  }
  if (!job_.measurements.empty() && a_source_ == nullptr) {
    throw UsageError("--measurements needs --dict");
  }
  if (x_source_ == nullptr && (a_source_ == nullptr || b_source_ == nullptr)) {
    throw UsageError(std::format(
        "nothing to score {} against; give --truth, or --dict and --measurements", result_.name));
  }
}

void Evaluation::describe(const std::string& file) {
  row_.file = file == "-" ? "stdin" : file;
  row_.solve = stage_of(&result_, "solve");
  if (!job_.label.empty()) row_.solve.set("label", job_.label);
  joint_ = count_in(row_.solve, "joint").value_or(1);
  row_.data = stage_of(b_source_, "gen-data");
  if (row_.data.empty()) row_.data = stage_of(x_source_, "gen-data");
  row_.dictionary = stage_of(a_source_, "gen-dict");
  if (!a_) return;
  row_.dictionary.set("rows", integer(a_.rows()));
  row_.dictionary.set("cols", integer(a_.cols()));
}

void Evaluation::open_signals() {
  const bool in_rows = job_.signals_in_rows;
  const std::string recorded = to_text(row_.solve.get("shape"));
  const Shape stored = result_.array("x_hat").shape();
  if (a_) {
    length_ = signal_length(a_, recorded.empty() ? Shape() : parse_shape(recorded));
  } else {
    const Reader x_hat = signals_of(result_, "x_hat", in_rows, std::nullopt);
    length_ = {has_batch_axis(x_hat) ? Shape(std::from_range, leading_axes(x_hat.shape()))
                                     : Shape{x_hat.rows()},
               std::format("{} is {}", x_hat.name(), shape_text(stored))};
  }
  if (!a_ && x_source_ != nullptr && length_.shape.size() == 1) {
    const Reader truth = x_source_->array("x");
    const SignalLength less_intercept{{length_.shape[0] - 1}, length_.reason};
    if (!fit_signals(truth, in_rows, length_) && fit_signals(truth, in_rows, less_intercept)) {
      length_ = less_intercept;
    }
  }
  if (x_source_ != nullptr) x_ = signals_of(*x_source_, "x", in_rows, length_);
  if (b_source_ != nullptr && a_) b_ = signals_of(*b_source_, "b", in_rows, measurement_length(a_));
}

void Evaluation::prepare(bool complex) {
  if (!b_ || (known_.dictionary && (known_.dictionary->group() == 2) == complex)) return;
  SolveOptions options;
  options.joint = joint_;
  options.ridge = row_.solve.number("ridge");
  options.standardize = has(row_.solve, "standardize");
  if (has(row_.solve, "weights")) options.weights = result_.find(kPenaltyWeights).read();
  options.basis = to_text(row_.solve.get("basis"));
  options.levels = count_in(row_.solve, "levels");
  known_.dictionary = read_operator(a_, complex);
  known_.penalty = penalty_terms(*known_.dictionary, length_.shape, options);
}

/// The λ of every signal, if the result tells that and the rest of the penalty.
std::optional<double> Evaluation::common_lambda(const Record& solve) const {
  const auto given = [&](std::string_view field) { return has(solve, field); };
  if (given("weights") && !result_.find(kPenaltyWeights)) return std::nullopt;
  if (given("lambda")) return solve.number("lambda");
  const bool penalised = std::ranges::any_of(
      std::array{"lambda_ratio", "noise", "ridge", "weights", "standardize"}, given);
  const bool bounds_alone =
      (given("lower") || given("upper")) && !penalised && a_.cols() <= a_.rows();
  return given("simplex") || bounds_alone ? std::optional(0.0) : std::nullopt;
}

void Evaluation::tabulate(TableWriter& table, const Listener& listener) {
  const std::string seed = to_text(row_.data.get("seed"));
  if (!seed.empty() && seed == to_text(row_.solve.get("train_data_seed"))) {
    listener.note(
        std::format("{}: the test signals share seed {} with the model's training data, so the "
                    "scores flatter it; draw them with another --seed",
                    result_.name, seed));
  }
  open_signals();
  if (job_.trace) return tabulate_trace(table);

  // A path's record grows with its length, so each row takes only its own part of it.
  const Record whole = std::exchange(row_.solve, {});
  const char* setting = has(whole, "lambda") ? "lambda" : "lambda_ratio";
  const std::string lambdas = to_text(whole.get(setting));
  for (const auto& [field, value] : whole) {
    if (field != setting && !field.starts_with("unconverged")) row_.solve.set(field, value);
  }
  const std::vector<std::string_view> path = split(lambdas, ',');
  for (size_t index = 0; index < path.size(); ++index) {
    const std::string suffix = path_suffix(index, path.size());
    const std::optional<double> lambda = to_number(path[index]);
    EvalRow row = row_;
    row.solve.set(setting, lambda ? *lambda : whole.get(setting));
    row.solve.set("unconverged", whole.get("unconverged" + suffix));
    score(suffix, row, listener);
    table.append(to_record(row));
  }
}

void Evaluation::score(const std::string& suffix, EvalRow& row, const Listener& listener) {
  auto [x_hat, intercept] = estimates_of(result_, suffix, job_.signals_in_rows, length_);
  if (is_bundle(result_) && !has(row.solve, "intercept")) intercept = {};  // then it is the user's
  if (intercept && !is_bundle(result_)) {
    listener.note(std::format("took the extra last entry of {} as the intercept", x_hat.name()));
  }
  const std::array readers{x_hat, x_, b_};
  bool complex = a_.layout().complex;
  size_t signal_bytes = 0;
  for (const Reader& signals : readers) {
    require_same_count(x_hat, signals);
    complex = complex || signals.layout().complex;
    signal_bytes += signals.layout().column_bytes();
  }
  if (intercept && intercept.layout().shape() != Layout{1, x_hat.cols()}.shape()) {
    throw Error(std::format("{} must have one entry for each signal", intercept.name()));
  }
  const size_t groups = x_hat.cols() / group_size(joint_, x_hat.cols());
  prepare(complex);
  if (intercept && job_.options.oracle && b_ && !known_.centred) {
    known_.centred = centred(*known_.dictionary, Centring::all_rows);
  }

  Scorer scorer(job_.options);
  // Reading is most of the work here, so the pool does it, an array to a thread.
  const auto read_and_score = [&](Block& block) {
    Estimates estimates = known_;
    const std::array arrays{&estimates.x_hat, &estimates.x, &estimates.b};
    parallel_for(readers.size(), [&](size_t i) {
      *arrays[i] = read_signals(readers[i], block.first, block.count, complex);
    });
    estimates.intercept = read_signals(intercept, block.first, block.count, complex);
    scorer.add(estimates);
    listener.progress(static_cast<double>(block.first + block.count) /
                      static_cast<double>(x_hat.cols()));
  };
  stream_blocks(x_hat.cols(), signal_bytes, {.compute = read_and_score}, joint_);

  row.scores = scorer.scores();
  if (const std::optional<double> lambda = common_lambda(row.solve); b_ && lambda) {
    row.objective = static_cast<double>(scorer.total().objective(*lambda) / groups);
  }
}

void Evaluation::tabulate_trace(TableWriter& table) const {
  const Reader stored = result_.find("trace");
  if (!stored) {
    throw Error(std::format("{} holds no trace; make it with stela solve --trace", result_.name));
  }
  const size_t count = signals_of(result_, "x_hat", false, length_).cols();
  const Trace trace = Trace::from_array(stored.unchecked().read());
  EvalRow row = row_;
  size_t layer = 0;
  for (const TracePoint& point : trace.points()) {
    SignalScore total;
    total.estimate = point.estimate;
    total.measurement = point.measurement;
    row.layer = integer(++layer);
    row.scores = scores_of_total(total, count);
    row.objective = static_cast<double>(point.objective * joint_ / count);
    table.append(to_record(row));
  }
}

}  // namespace stela

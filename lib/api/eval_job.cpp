#include "api/eval_job.hpp"

#include <array>
#include <format>

#include "api/blocks.hpp"
#include "api/eval_row.hpp"
#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "base/threads.hpp"
#include "io/table.hpp"
#include "metrics/trace.hpp"

namespace stela {
namespace {

std::optional<Input> open_if_named(const std::string& argument) {
  return argument.empty() ? std::nullopt : std::optional(open_input(argument));
}

/// The files that the options name. They serve every result, so each is opened once.
struct References {
  std::optional<Input> truth;
  std::optional<Input> dictionary;
  std::optional<Input> measurements;

  /// Where `member` comes from: the file named for it, else the first bundle that holds it.
  const Input* source(const std::optional<Input>& named, std::string_view member,
                      const Input& result) const {
    if (named) return &*named;
    for (const Input* input :
         {&result, truth ? &*truth : nullptr, measurements ? &*measurements : nullptr}) {
      if (input != nullptr && is_bundle(*input) && input->find(member)) return input;
    }
    return nullptr;
  }
};

Record stage_of(const Input* input, std::string_view tool) {
  return input != nullptr && input->container ? last_stage(input->stages, tool) : Record();
}

/// One result, with the data to judge it by.
class Evaluation {
 public:
  Evaluation(const EvalJob& job, const References& references, const std::string& file)
      : job_(job),
        result_(open_input(file)),
        a_(references.source(references.dictionary, "A", result_)),
        b_(references.source(references.measurements, "b", result_)),
        x_(references.source(references.truth, "x", result_)) {
    check_sources();
    row_.file = file == "-" ? "stdin" : file;
    row_.solve = stage_of(&result_, "solve");
    if (!job.label.empty()) row_.solve.set("label", job.label);
    row_.data = stage_of(b_, "gen-data");
    if (row_.data.empty()) row_.data = stage_of(x_, "gen-data");
    row_.dictionary = stage_of(a_, "gen-dict");
    if (a_ != nullptr) {
      dictionary_ = matrix_of(*a_, "A");
      row_.dictionary.set("rows", integer(dictionary_.rows()));
      row_.dictionary.set("cols", integer(dictionary_.cols()));
    }
  }

  void tabulate(TableWriter& table, const Listener& listener) const {
    const std::string seed = to_text(row_.data.get("seed"));
    if (!seed.empty() && seed == to_text(row_.solve.get("train_data_seed"))) {
      listener.note(std::format(
          "{}: the test signals share seed {} with the model's training data, so the scores "
          "flatter it; draw them with another --seed",
          result_.name, seed));
    }
    if (job_.trace) return tabulate_trace(table);
    const char* setting = row_.solve.get("lambda") != Value() ? "lambda" : "lambda_ratio";
    const std::string lambdas = to_text(row_.solve.get(setting));
    const std::vector<std::string_view> path = split(lambdas, ',');
    for (size_t index = 0; index < path.size(); ++index) {
      const std::string suffix = path_suffix(index, path.size());
      EvalRow row = row_;
      if (const auto lambda = to_number(path[index])) row.solve.set(setting, *lambda);
      row.solve.set("unconverged", row_.solve.get("unconverged" + suffix));
      score("x_hat" + suffix, row, listener);
      table.append(to_record(row));
    }
  }

 private:
  void check_sources() const {
    if (is_bundle(result_) && !result_.find("x_hat") && result_.find("b")) {
      throw Error(std::format("{} holds no estimate x_hat; pass it through stela solve first",
                              result_.name));
    }
    if (!job_.measurements.empty() && a_ == nullptr)
      throw UsageError("--measurements needs --dict");
    if (x_ == nullptr && (a_ == nullptr || b_ == nullptr)) {
      throw UsageError(std::format(
          "nothing to score {} against; give --truth, or --dict and --measurements", result_.name));
    }
  }

  void score(const std::string& member, EvalRow& row, const Listener& listener) const {
    const bool in_rows = job_.signals_in_rows;
    std::optional<SignalLength> length;
    if (dictionary_) length = signal_length(dictionary_);
    const Reader x_hat = signals_of(result_, member, in_rows, length);
    if (!length) {
      length = {x_hat.rows(),
                std::format("{} is {}", x_hat.name(), matrix_of(result_, member).layout().shape())};
    }
    const Reader x = x_ != nullptr ? signals_of(*x_, "x", in_rows, length) : Reader();
    const Reader b = b_ != nullptr && dictionary_
                         ? signals_of(*b_, "b", in_rows, measurement_length(dictionary_))
                         : Reader();
    require_same_count(x_hat, x);
    require_same_count(x_hat, b);

    bool complex = dictionary_.layout().complex;
    size_t signal_bytes = 0;
    for (const Reader& signals : {x_hat, x, b}) {
      complex = complex || signals.layout().complex;
      signal_bytes += signals.layout().column_bytes();
    }
    std::optional<Operator> dictionary;
    if (b) dictionary.emplace(dictionary_.read(), complex);

    Scorer scorer(job_.options);
    // Reading is most of the work here, so the pool does it, an array to a thread.
    const auto read_and_score = [&](Block& block) {
      const std::array readers{x_hat, x, b};
      std::array<Array, 3> arrays;
      parallel_for(readers.size(), [&](size_t i) {
        arrays[i] = read_signals(readers[i], block.first, block.count, complex);
      });
      scorer.add({arrays[0], arrays[1], arrays[2], dictionary});
      listener.progress(static_cast<double>(block.first + block.count) /
                        static_cast<double>(x_hat.cols()));
    };
    stream_blocks(x_hat.cols(), signal_bytes, {.compute = read_and_score});

    row.scores = scorer.scores();
    // The result holds neither the weights nor a λ that differs between signals.
    const std::optional<double> lambda = row.solve.number("lambda");
    if (b && lambda && row.solve.get("weights") == Value()) {
      row.objective = scorer.total().objective(*lambda) / static_cast<double>(x_hat.cols());
    }
  }

  void tabulate_trace(TableWriter& table) const {
    const Reader stored = result_.find("trace");
    if (!stored) {
      throw Error(std::format("{} holds no trace; make it with stela solve --trace", result_.name));
    }
    const size_t count = signals_of(result_, "x_hat", false, std::nullopt).cols();
    const Trace trace = Trace::from_array(stored.read());
    EvalRow row = row_;
    size_t layer = 0;
    for (const TracePoint& point : trace.points()) {
      SignalScore total;
      total.estimate = point.estimate;
      total.measurement = point.measurement;
      row.layer = integer(++layer);
      row.scores = scores_of_total(total, count);
      row.objective = point.objective / static_cast<double>(count);
      table.append(to_record(row));
    }
  }

  const EvalJob& job_;
  Input result_;
  const Input* a_;
  const Input* b_;
  const Input* x_;
  Reader dictionary_;
  EvalRow row_;
};

}  // namespace

void evaluate_files(const EvalJob& job, const Listener& listener) {
  const TableFormat format = table_format(job.format, job.output);
  std::vector<std::string> inputs = job.results;
  inputs.insert(inputs.end(), {job.truth, job.dictionary, job.measurements});
  require_one_stdin(inputs);
  Output output(job.output, inputs);
  const References references{open_if_named(job.truth), open_if_named(job.dictionary),
                              open_if_named(job.measurements)};
  TableWriter table(output, format);
  for (size_t index = 0; index < job.results.size(); ++index) {
    Listener one_of_many = listener;
    one_of_many.progress = [&](double fraction) {
      listener.progress((static_cast<double>(index) + fraction) /
                        static_cast<double>(job.results.size()));
    };
    Evaluation(job, references, job.results[index]).tabulate(table, one_of_many);
  }
  listener.progress(1);
  table.finish();
  output.commit();
}

}  // namespace stela

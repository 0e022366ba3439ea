#include "api/solve_job.hpp"

#include <chrono>
#include <filesystem>
#include <format>

#include "api/blocks.hpp"
#include "api/report.hpp"
#include "api/signal_files.hpp"
#include "api/solve_input.hpp"
#include "api/stages.hpp"
#include "api/tracing.hpp"
#include "base/error.hpp"
#include "solvers/settings.hpp"

namespace stela {
namespace {

using Clock = std::chrono::steady_clock;

/// The option, if any, whose result only a bundle can hold.
std::string_view needs_bundle(const SolveJob& job) {
  if (job.trace) return "--trace";
  if (job.shard) return "--shard";
  return is_path(job.options) ? "a list of λ" : "";
}

void check_outputs(const SolveJob& job) {
  namespace fs = std::filesystem;
  if (job.trace && is_path(job.options)) throw UsageError("--trace follows one λ, not a list");
  if (!needs_bundle(job).empty() &&
      !holds_bundle(output_format(job.output, job.format, Format::npz))) {
    throw UsageError(
        std::format("{} needs a bundle for its result; write .npz or .mat", needs_bundle(job)));
  }
  const auto place = [](const std::string& path) {
    std::error_code unresolved;  // as for a pipe, which /dev/stdout may be
    return fs::weakly_canonical(fs::absolute(path), unresolved).string();
  };
  if (!job.report.empty() && !place(job.report).empty() && place(job.report) == place(job.output)) {
    throw UsageError("--report and the result cannot go to the same place");
  }
}

/// One run of `stela solve`, from open files to a committed result.
class Run {
 public:
  Run(const SolveJob& job, const Listener& listener, Output& output, Report* report)
      : job_(job),
        listener_(listener),
        report_(report),
        input_(job),
        format_(
            output_format(job.output, job.format,
                          input_.bundle || !needs_bundle(job).empty() ? Format::npz : Format::npy)),
        writer_(make_writer(output, format_)),
        result_{input_.a.cols(), input_.count, input_.complex, input_.b.layout().precision} {}

  Summary solve() {
    check_use_of_options();
    listener_.detail(std::format("solving {} {} signals of {} with {}", input_.count,
                                 result_.type(), input_.b.name(), method_name(job_.options)));
    timed([&] { bind(0); });
    if (!job_.probability.empty()) {
      chances_.emplace(job_.probability);
      chance_writer_ = make_writer(*chances_, output_format(job_.probability, {}, Format::npy));
      chance_writer_->begin("probability", {result_.rows, result_.cols, false, result_.precision},
                            input_.one_dimensional);
    }
    if (holds_bundle(format_)) {
      for (const std::string& name : input_.pass_on(*writer_)) {
        listener_.note(std::format("left {} out of the result, whose format cannot hold it", name));
      }
    }
    Record stage = new_stage("solve", to_record(job_.options));
    if (!job_.label.empty()) stage.set("label", job_.label);
    for (size_t index = 0; index < path_.size(); ++index) solve_stage(index, stage);
    if (job_.trace) writer_->write("trace", trace_.to_array());
    if (job_.shard) record_shard(stage);
    input_.stages.push_back(stage);
    writer_->finish(input_.stages);
    if (chance_writer_) chance_writer_->finish({});
    if (method_name(job_.options) == "auto") tell_choice();
    return total_;
  }

 private:
  void check_use_of_options() const {
    if (!job_.truth.empty() && !uses_truth() && !holds_bundle(format_)) {
      throw UsageError(
          "--truth has no use in a plain result; write .npz or .mat, or give it to stela eval");
    }
    if (job_.signals_in_rows && input_.bundle) {
      listener_.note(
          std::format("{} is a bundle, so its signals are columns despite --signals-in-rows",
                      input_.source.name));
    }
  }

  void timed(const std::function<void()>& work) {
    const Clock::time_point started = Clock::now();
    work();
    seconds_ += std::chrono::duration<double>(Clock::now() - started).count();
  }

  void bind(size_t index) {
    if (!a_) a_.emplace(input_.a.read(), input_.complex);
    SolveOptions options =
        path_.size() > 1 ? at_path_value(job_.options, path_[index]) : job_.options;
    options.joint = input_.joint;
    method_ = bind_method(options, *a_, result_.precision);
    if (job_.trace) {
      method_ = std::make_unique<TracedMethod>(std::move(method_), *a_, options.weights, trace_);
    }
    // Each λ of a path starts from the result of the one before.
    if (path_.size() > 1 && index == 0) previous_ = Array(result_);
  }

  void solve_stage(size_t index, Record& stage) {
    const std::string suffix = path_suffix(index, path_.size());
    Summary summary;
    if (index > 0) timed([&] { bind(index); });
    begin_result("x_hat" + suffix);
    const size_t arrays = 1 + (uses_truth() ? 1 : 0) + (input_.start ? 1 : 0);
    timed([&] {
      stream_blocks(
          input_.count, arrays * result_.column_bytes() + input_.b.layout().column_bytes(),
          {[&](Block& block) { read(block, index); },
           [&](Block& block) { compute(block, summary); }, [&](Block& block) { write(block); }},
          input_.joint);
    });
    if (report_ != nullptr) {
      report_->add_summary(stage_settings(index), summary, std::exchange(seconds_, 0));
    }
    if (suffix.empty()) record_counts(summary, stage);
    stage.set("unconverged" + suffix, integer(summary.unconverged));
  }

  bool uses_truth() const { return input_.truth && (job_.trace || is_told_truth(job_.options)); }

  void begin_result(const std::string& name) {
    if (job_.signals_in_rows && !holds_bundle(format_) && !input_.one_dimensional) {
      writer_->begin_transposed(name, result_);
    } else {
      writer_->begin(name, result_, input_.one_dimensional);
    }
  }

  void read(Block& block, size_t index) const {
    const auto signals = [&](const Reader& reader) {
      return read_signals(reader, input_.first + block.first, block.count, input_.complex);
    };
    block.b = signals(input_.b);
    if (uses_truth()) block.x = signals(input_.truth);
    block.x_hat = index == 0 ? signals(input_.start) : previous_.columns(block.first, block.count);
  }

  /// The block's x_hat comes as the start, if there is one, and leaves as the result.
  void compute(Block& block, Summary& summary) {
    if (chance_writer_) {
      block.probability = Array(Layout{result_.rows, block.count, false, result_.precision});
    }
    const Batch batch{block.b, block.x, block.x_hat, {}, block.probability};
    block.x_hat =
        previous_ ? previous_.columns(block.first, block.count)
                  : Array(Layout{result_.rows, block.count, result_.complex, result_.precision});
    std::vector<Outcome> outcomes(block.count);
    method_->solve(batch, block.x_hat, outcomes);
    for (const Outcome& outcome : outcomes) {
      summary.add(outcome);
      total_.add(outcome);
    }
    if (report_ != nullptr) report_->add_signals(input_.first + block.first, outcomes);
    listener_.progress(static_cast<double>(total_.count) /
                       static_cast<double>(input_.count * path_.size()));
  }

  void write(const Block& block) const {
    require_in_range(block.x_hat, "the estimates");
    writer_->append(block.x_hat);
    if (chance_writer_) chance_writer_->append(block.probability);
  }

  Record stage_settings(size_t index) const {
    Record settings = to_record(job_.options);
    if (path_.size() > 1) {
      settings.set(job_.options.lambda.empty() ? "lambda_ratio" : "lambda", path_[index]);
    }
    if (!job_.label.empty()) settings.set("label", job_.label);
    return settings;
  }

  /// What `stela convert` needs to join the shards.
  void record_shard(Record& stage) const {
    std::string arrays = input_.truth ? "b,x" : "b";
    for (size_t index = 0; index < path_.size(); ++index) {
      arrays += ",x_hat" + path_suffix(index, path_.size());
    }
    copy_fields({{"shard", integer(job_.shard->index)},
                 {"shards", integer(job_.shard->count)},
                 {"shard_first", integer(input_.first)},
                 {"shard_total", integer(input_.b.cols())},
                 {"shard_arrays", job_.trace ? arrays + ",trace" : arrays}},
                stage);
  }

  /// A bundle records the choice; a plain result has no other way to tell it.
  void tell_choice() const {
    std::string choices;
    for (const auto& [method, count] : total_.methods) {
      choices += std::format("{}{} for {} of {} signals", choices.empty() ? "" : ", and ", method,
                             count, total_.count);
    }
    (holds_bundle(format_) ? listener_.detail : listener_.note)("auto chose " + choices);
  }

  const SolveJob& job_;
  const Listener& listener_;
  Report* report_;
  SolveInput input_;
  Format format_;
  std::unique_ptr<Writer> writer_;
  Layout result_;

  Trace trace_;
  std::vector<double> path_ = is_path(job_.options) ? path_values(job_.options) : std::vector{0.0};
  std::optional<Operator> a_;
  std::unique_ptr<Method> method_;
  std::optional<Output> chances_;
  std::unique_ptr<Writer> chance_writer_;
  Array previous_;
  Summary total_;
  double seconds_ = 0;
};

}  // namespace

Summary solve_files(SolveJob job, const Listener& listener) {
  const std::vector inputs{job.input, job.dictionary, job.truth, job.model, job.weights, job.start};
  require_one_stdin(inputs);
  load_solve_options(job);
  check_outputs(job);
  Output output(job.output, inputs);
  std::optional<Report> report;
  if (!job.report.empty()) report.emplace(job.report, inputs);

  Summary summary = Run(job, listener, output, report ? &*report : nullptr).solve();
  if (report) report->commit();
  if (summary.unfamiliar > 0) {
    listener.note(std::format(
        "{} of {} signals were left with a residual far above those seen in training; train on "
        "data like this, or solve without --model",
        summary.unfamiliar, summary.count));
  }
  return summary;
}

}  // namespace stela

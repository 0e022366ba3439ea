#include "api/solve_job.hpp"

#include <chrono>
#include <filesystem>
#include <format>
#include <set>

#include "api/posed_problem.hpp"
#include "api/report.hpp"
#include "api/result_files.hpp"
#include "api/signal_files.hpp"
#include "api/stages.hpp"
#include "api/tracing.hpp"
#include "base/error.hpp"
#include "io/operator_file.hpp"
#include "solvers/settings.hpp"

namespace stela {
namespace {

using Clock = std::chrono::steady_clock;

void check_outputs(const SolveJob& job) {
  namespace fs = std::filesystem;
  if (job.trace && is_path(job.options)) throw UsageError("--trace follows one λ, not a list");
  if (!needs_bundle(job).empty() &&
      !holds_bundle(output_format(job.output, job.format, Format::npz))) {
    throw UsageError(
        std::format("{} needs a bundle for its result; write .npz or .mat", needs_bundle(job)));
  }
  std::set<fs::path> places;
  for (const std::string& path : {job.output, job.report, job.probability}) {
    if (path.empty()) continue;
    std::error_code unresolved;  // as for a pipe, which /dev/stdout may be
    const fs::path place = fs::weakly_canonical(fs::absolute(path), unresolved);
    if (place.empty() || places.insert(place).second) continue;
    throw UsageError("the result, --report and --probability cannot go to the same place");
  }
}

/// The files that a job writes, opened before any is read.
struct Outputs {
  Outputs(const SolveJob& job, const std::vector<std::string>& inputs)
      : result(job.output, inputs) {
    if (!job.probability.empty()) probability.emplace(job.probability, inputs);
    if (!job.report.empty()) report.emplace(job.report, inputs);
  }

  Output result;
  std::optional<Output> probability;
  std::optional<Report> report;
};

SolveOptions with_joint(SolveOptions options, size_t joint) {
  options.joint = joint;
  return options;
}

/// One run of `stela solve`, from open files to a committed result.
class Run {
 public:
  Run(const SolveJob& job, const Listener& listener, Outputs& outputs)
      : job_(job),
        listener_(listener),
        report_(outputs.report),
        input_(job, listener),
        options_(with_joint(job.options, input_.joint)),
        path_(path_values(options_)),
        problem_(read_operator(input_.a, input_.complex), input_.signal, options_),
        estimates_(problem_.estimates(input_.count, input_.b.layout().precision)),
        files_(job, input_, estimates_, outputs.result,
               outputs.probability ? &*outputs.probability : nullptr) {}

  Summary solve() {
    check_use_of_options();
    listener_.detail(std::format(
        "solving {} {} signals of {} with {}{}", input_.count, estimates_.type(), input_.b.name(),
        method_name(options_), input_.joint > 1 ? std::format(", {} jointly", input_.joint) : ""));
    Record stage = new_stage("solve", settings());
    for (size_t index = 0; index < stages(); ++index) solve_stage(index, stage);
    if (job_.trace) files_.writer().write("trace", trace_.to_array());
    if (job_.shard) record_shard(stage);
    input_.stages.push_back(stage);
    files_.finish(input_.stages);
    if (method_name(options_) == "auto") tell_choice();
    return total_;
  }

 private:
  size_t stages() const { return std::max<size_t>(path_.size(), 1); }
  bool uses_truth() const { return input_.truth && (job_.trace || is_told_truth(options_)); }

  void check_use_of_options() const {
    if (!job_.truth.empty() && !uses_truth() && !files_.is_bundle()) {
      throw UsageError(
          "--truth has no use in a plain result; write .npz or .mat, or give it to stela eval");
    }
    if (job_.signals_in_rows && input_.bundle) {
      listener_.note(
          std::format("{} is a bundle, so its signals are columns despite --signals-in-rows",
                      input_.source.name));
    }
  }

  Record settings() const {
    Record settings = to_record(options_);
    if (!job_.target.empty()) settings.set("target", job_.target);
    if (!job_.label.empty()) settings.set("label", job_.label);
    return settings;
  }

  void timed(const std::function<void()>& work) {
    const Clock::time_point started = Clock::now();
    work();
    seconds_ += std::chrono::duration<double>(Clock::now() - started).count();
  }

  void bind(size_t index) {
    if (!path_.empty()) {
      (options_.lambda.empty() ? options_.lambda_ratio : options_.lambda).assign(1, path_[index]);
    }
    method_.reset();
    method_ = problem_.bind(options_, estimates_.precision);
    if (job_.trace) method_ = traced(std::move(method_), problem_, options_.intercept, trace_);
  }

  void pass_on() {
    for (const std::string& name : input_.pass_on(files_.writer())) {
      listener_.note(std::format("left {} out of the result, whose format cannot hold it", name));
    }
  }

  /// Each λ of a path starts from the result of the one before.
  void solve_stage(size_t index, Record& stage) {
    timed([&] { bind(index); });
    if (index == 0 && files_.is_bundle()) pass_on();
    const std::string suffix = path_suffix(index, stages());
    const Reader start = index == 0 ? input_.start : latest_->reader();
    latest_.reset();
    if (index + 1 < stages()) latest_.emplace(estimates_);

    Summary summary;
    const size_t arrays = 1 + size_t{uses_truth()} + size_t{options_.probability} + (start ? 1 : 0);
    files_.begin(suffix);
    timed([&] {
      stream_blocks(
          input_.count, arrays * estimates_.column_bytes() + input_.b.layout().column_bytes(),
          {[&](Block& block) { read(block, start, index == 0 ? input_.first : 0); },
           [&](Block& block) { compute(block, summary); }, [&](Block& block) { write(block); }},
          input_.joint);
    });
    files_.end(suffix);

    if (report_) report_->add_summary(settings(), summary, std::exchange(seconds_, 0));
    if (suffix.empty()) record_counts(summary, stage);
    stage.set("unconverged" + suffix, integer(summary.unconverged));
  }

  void read(Block& block, const Reader& start, size_t start_offset) const {
    const size_t first = input_.first + block.first;
    block.b = read_signals(input_.b, first, block.count, input_.complex);
    if (uses_truth()) block.x = read_signals(input_.truth, first, block.count, input_.complex);
    block.x_hat = read_signals(start, start_offset + block.first, block.count, input_.complex);
  }

  /// The block's x_hat comes as the start, if there is one, and leaves as the result.
  void compute(Block& block, Summary& summary) {
    Estimate found = problem_.solve(*method_, {block.b, block.x, block.x_hat, {}}, options_);
    block = {.first = block.first,
             .count = block.count,
             .x_hat = found.x_hat,
             .probability = found.probability,
             .intercept = found.intercept};
    for (const Outcome& outcome : found.outcomes) {
      summary.add(outcome);
      total_.add(outcome);
    }
    if (report_) report_->add_signals(input_.first + block.first, found.outcomes);
    listener_.progress(static_cast<double>(total_.count) /
                       static_cast<double>(input_.count * stages()));
  }

  void write(const Block& block) {
    files_.append(block);
    if (latest_) latest_->append(block.x_hat);
  }

  /// What `stela convert` needs to join the shards.
  void record_shard(Record& stage) const {
    input_.verify();
    std::string arrays = input_.truth ? "b,x" : "b";
    for (const std::string& name : files_.arrays()) arrays += "," + name;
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
    (files_.is_bundle() ? listener_.detail : listener_.note)("auto chose " + choices);
  }

  const SolveJob& job_;
  const Listener& listener_;
  std::optional<Report>& report_;
  SolveInput input_;
  SolveOptions options_;  ///< from bind() on, with the one λ at hand
  std::vector<double> path_;
  PosedProblem problem_;
  Layout estimates_;
  ResultFiles files_;

  Trace trace_;
  std::unique_ptr<Method> method_;
  std::optional<Spill> latest_;
  Summary total_;
  double seconds_ = 0;
};

}  // namespace

Summary solve_files(SolveJob job, const Listener& listener) {
  if (!job.target.empty() && job.dictionary.empty()) std::swap(job.input, job.dictionary);
  if (!job.target.empty() && job.input == "-") job.input.clear();
  const std::vector inputs{job.input,   job.dictionary, job.truth, job.model,
                           job.weights, job.start,      job.lower, job.upper};
  require_one_stdin(inputs);
  load_solve_options(job);
  check_outputs(job);
  Outputs outputs(job, inputs);

  Summary summary = Run(job, listener, outputs).solve();
  if (outputs.report) outputs.report->commit();
  if (summary.unfamiliar > 0) {
    listener.note(std::format(
        "{} of {} signals were left with a residual far above those seen in training; train on "
        "data like this, or solve without --model",
        summary.unfamiliar, summary.count));
  }
  return summary;
}

}  // namespace stela

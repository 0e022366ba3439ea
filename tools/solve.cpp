#include <algorithm>
#include <format>

#include "api/signal_files.hpp"
#include "api/solve_job.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/output_options.hpp"
#include "model/kinds.hpp"

using namespace stela;

namespace {

constexpr auto kExamples = R"(
stela solve --dict mine.mat:A mine.mat:Y -o X.mat
stela solve --dict A.csv b.csv --lambda 0.01 --nonneg -o x.csv --report report.csv
stela solve --dict table.csv --target price --intercept -o coefficients.csv
stela solve --dict fourier.npz kspace.npy --basis db4 --real -o image.png
stela gen-data A.npy --snr 20 | stela solve --model lstela.json | stela eval
stela solve test.npz --method fista --lambda 0.3,0.1,0.03 | stela eval
)";

constexpr size_t kMostShards = 1'000'000;

Shard parse_shard(std::string_view value) {
  const std::vector<std::string_view> parts = split(value, '/');
  if (parts.size() != 2)
    throw UsageError(std::format("expected I/N, such as 0/4, not '{}'", value));
  const Shard shard{cli::whole(0)(parts[0]), cli::whole(1, kMostShards)(parts[1])};
  if (shard.index >= shard.count) {
    throw UsageError(
        std::format("shards count from 0, so the last is {}/{}", shard.count - 1, shard.count));
  }
  return shard;
}

void set_lambda(SolveOptions& options, std::string_view value) {
  if (value == "cv" || value == "oracle") {
    options.lambda_search = value == "cv" ? LambdaSearch::cv : LambdaSearch::oracle;
  } else if (!to_number(split(value, ',')[0])) {
    throw UsageError(std::format("expected a number, a list, cv or oracle, not '{}'", value));
  } else {
    options.lambda = cli::list_of(cli::number(0))(value);
  }
}

/// A number, or "oracle" for each signal's own.
template <class T, class Parse>
cli::Command::Store number_or_oracle(std::optional<T>& number, bool& oracle, Parse parse) {
  return [&number, &oracle, parse](std::string_view value) {
    oracle = value == "oracle";
    if (!oracle) number = parse(value);
  };
}

size_t parse_joint(std::string_view value) {
  return value == "all" ? kJointAll : cli::whole(1)(value);
}

/// An option's help, and the solvers that take it.
std::string help(Option option, std::string_view text) {
  return std::format("{} [{}]", text, cli::alternatives(solver_names(option)));
}

void add_signal_options(cli::Command& command, SolveOptions& options) {
  command.flag("--intercept", options.intercept,
               "Also fit an unpenalised offset: the last row of a plain result");
  command.option("--basis NAME", options.basis, cli::one_of(basis_names()),
                 "The signal is sparse in this basis: " + cli::alternatives(basis_names()));
  command.option("--levels L", options.levels, cli::whole(1), "Of that wavelet transform");
  command.option("--shape HxW", options.shape, parse_shape, "The shape of a matrix's signals");
  command.flag("--real", options.real, "The signal is real, though A or b is complex");
}

void add_penalty_options(cli::Command& command, SolveJob& job) {
  SolveOptions& options = job.options;
  command.option(
      "--lambda L", [&options](std::string_view value) { set_lambda(options, value); },
      help(Option::lambda,
           "The λ of ½‖Ax−b‖² + λ‖x‖₁: a number, a list L1,L2,... for a path, cv to "
           "cross-validate, or oracle for the best against the truth"));
  command.option("--lambda-ratio R", options.lambda_ratio, cli::list_of(cli::number(0)),
                 help(Option::lambda_ratio, "λ as a fraction of each signal's λmax, or a list"));
  command.option(
      "--noise SIGMA", number_or_oracle(options.noise, options.noise_oracle, cli::number(0)),
      help(
          Option::noise,
          "The noise's standard deviation, which sets λ or stops omp; or oracle for the true one"));
  command.option("--weights FILE", job.weights, cli::text,
                 help(Option::weights,
                      "A weight of the penalty for each column of A; zero leaves it unpenalised"));
  command.option("--ridge R", options.ridge, cli::number(0),
                 help(Option::ridge, "Add ½R‖x‖², for the elastic net"));
  command.flag("--standardize", options.standardize,
               help(Option::standardize, "Penalise as if the columns had unit variance"));
  command.flag("--nonneg", options.nonneg, help(Option::nonneg, "Constrain x ≥ 0"));
  command.flag("--simplex", options.simplex, help(Option::simplex, "Constrain x ≥ 0 and Σx = 1"));
  command.option(
      "--lower BOUND", job.lower, cli::text,
      help(Option::bounds, "Constrain x ≥ a number, or a file with one for each column"));
  command.option("--upper BOUND", job.upper, cli::text, "Likewise from above");
  command.option("--joint L", job.joint, parse_joint,
                 help(Option::joint,
                      "Each L consecutive signals share a support; all ties the whole file "
                      "(default: as the bundle or the model records)"));
}

void add_solver_options(cli::Command& command, SolveJob& job) {
  SolveOptions& options = job.options;
  command.option(
      "--nonzeros K", number_or_oracle(options.nonzeros, options.nonzeros_oracle, cli::whole(1)),
      help(Option::nonzeros, "The atoms to pick; or oracle for as many as the truth has"));
  command.option("--prune P", options.prune, cli::number(0, 1),
                 help(Option::probability,
                      "Zero the entries whose probability is below P, and refit the rest"));
  command.flag("--debias", options.debias,
               help(Option::debias, "Refit by least squares on the support found"));
  command.option("--init FILE", job.start, cli::text,
                 help(Option::init, "Start from these estimates"));
  command.option("--tol T", options.tol, cli::number(0),
                 help(Option::tol, "Stop at this duality gap, relative to ½‖b‖² (default 1e-6)"));
  command.option("--max-iterations N", options.max_iterations, cli::whole(1),
                 help(Option::max_iterations, "Give up after N"));
  command.option("--iterations N", options.iterations, cli::whole(1),
                 help(Option::iterations, "Run exactly N instead"));
}

/// What to say of the signals that have no sound result; empty if all have.
std::string failures(const Summary& summary) {
  if (summary.unconverged + summary.diverged == 0) return {};
  std::string_view cause = summary.diverged > 0
                               ? "the method does not suit this dictionary; solve with auto"
                               : "raise --max-iterations or --tol";
  if (!summary.causes.empty()) {
    const auto count = [](const auto& each) { return each.second; };
    cause = std::ranges::max_element(summary.causes, {}, count)->first;
  }
  return std::format(
      "the result is written, but {} of {} signals {}; {}, or accept them with --allow-unconverged",
      summary.unconverged + summary.diverged, summary.count,
      summary.unconverged == 0 ? "diverged" : "did not converge", cause);
}

}  // namespace

int main(int argc, char** argv) {
  SolveJob job;
  bool allow_unconverged = false;
  cli::Command command("solve", "Recover a sparse x from b = Ax + noise.", kExamples);
  command.input("INPUT", job.input, "A bundle, or measurements with --dict (default: stdin)");
  command.option("--dict FILE", job.dictionary, cli::text, "A, as a matrix or an operator");
  command.option("--target NAME", job.target, cli::text,
                 "This column of a table is b, and the others are A");
  command.option("--truth FILE", job.truth, cli::text, "The true x, if the input has none");
  command.flag("--signals-in-rows", job.signals_in_rows,
               "Each row of a plain file is a signal: measurements, truth, start and result");
  command.option("--shard I/N", job.shard, parse_shard, "Solve only part I (from 0) of N");

  command.section("Method");
  command.option("--model FILE", job.model, cli::text, "Run this trained network");
  command.option("--method NAME", job.options.method, cli::text,
                 cli::alternatives(solver_names()) + " (default auto, or lasso if given a λ)");
  command.option("--precision TYPE", job.options.precision, cli::precision,
                 "Of the arithmetic, f32 or f64; the result has that of the measurements");
  command.section("Signal");
  add_signal_options(command, job.options);
  command.section("Penalty and constraints");
  add_penalty_options(command, job);
  command.section("Solver options");
  add_solver_options(command, job);

  command.section("Output");
  cli::add_output_options(command, job.output, job.format);
  command.option("--probability FILE", job.probability, cli::text,
                 help(Option::probability, "Write the probability that each entry is nonzero"));
  command.flag("--trace", job.trace, "Record every layer or iteration, for eval --trace");
  command.option("--label TEXT", job.label, cli::text, "A name for this run in eval's tables");
  command.option("--report FILE", job.report, cli::text,
                 "Write a JSON summary with the time, or to FILE.csv a row for each signal");
  command.flag("--allow-unconverged", allow_unconverged,
               "Exit 0, not 3, if signals miss --tol or diverge");

  return command.run(argc, argv, [&] {
    cli::Progress progress;
    const std::string failed = failures(solve_files(job, cli::console_listener(progress)));
    if (failed.empty() || allow_unconverged) return;
    cli::print_error(failed);
    command.exit_with(cli::Exit::unconverged);
  });
}

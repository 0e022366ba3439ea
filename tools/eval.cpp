#include "api/eval_job.hpp"
#include "cli/output_options.hpp"

using namespace stela;

namespace {

constexpr auto kExamples = R"(
stela solve test.npz | stela eval --oracle
stela eval lasso.npz lstela.npz -o results.csv
stela eval theirs.npy --truth test.npz --label theirs
stela solve test.npz --model lstela.json --trace | stela eval --trace --format csv
)";

SupportThreshold parse_threshold(std::string_view value) {
  if (!value.ends_with('%')) return {cli::number(0)(value), false};
  value.remove_suffix(1);
  return {cli::number(0, 100)(value) / 100, true};
}

}  // namespace

int main(int argc, char** argv) {
  EvalJob job;
  cli::Command command("eval", "Score estimates of x, from stela or any other program.", kExamples);
  command.inputs("RESULT", job.results, "Bundles from solve, or plain estimates (default: stdin)");
  command.option("--truth FILE", job.truth, cli::text,
                 "The true x, or a bundle that also gives A, b and their settings");
  command.option("--dict FILE", job.dictionary, cli::text, "The matrix A, for the residual");
  command.option("--measurements FILE", job.measurements, cli::text, "The matrix b, likewise");
  command.option("--target NAME", job.target, cli::text,
                 "b is this column of the table given as --dict");
  command.flag("--signals-in-rows", job.signals_in_rows, "Each row of a plain file is a signal");

  command.section("Scores");
  command.flag("--oracle", job.options.oracle, "Also score least squares on the true support");
  command.option("--success DB", job.options.success_db, cli::number(),
                 "A signal succeeds if its NMSE is below this (default -20)");
  command.option("--support-threshold T", job.options.support_threshold, parse_threshold,
                 "Entries above T form a support; T% is of each signal's largest true entry "
                 "(default 1%)");
  command.option("--peak P", job.options.peak, cli::positive,
                 "Also give the PSNR, for samples of up to P");
  command.flag("--trace", job.trace, "A row for each layer or iteration, after solve --trace");

  command.section("Output");
  command.option("--label TEXT", job.label, cli::text, "The label column (default: solve's)");
  command.option("--format FORMAT", job.format, cli::one_of({"text", "json", "csv"}),
                 "text, json or csv (default: the extension of -o, else text)");
  command.option("-o,--output FILE", job.output, cli::text, "Write here instead of stdout");

  return command.run(argc, argv, [&] {
    if (job.trace) {
      command.refuse({"--truth", "--dict", "--measurements", "--signals-in-rows", "--oracle",
                      "--success", "--peak", "--target", "--support-threshold"},
                     "does not apply to --trace, whose figures stela solve has measured");
    }
    if (job.results.empty()) job.results = {"-"};
    cli::Progress progress;
    evaluate_files(job, cli::console_listener(progress));
  });
}

#include "api/generate.hpp"
#include "cli/output_options.hpp"
#include "cli/signal_options.hpp"
#include "solvers/options.hpp"

using namespace stela;

constexpr auto kExamples = R"(
stela gen-data A.npy --count 1024 --sparsity 0.1 --snr 20 -o test.npz
stela gen-data A.npy --nonzeros 40 --amplitude sign --snr 30 | stela solve | stela eval
stela gen-data A.npy --signals x.mat --snr 20 --seed 1 -o test.mat
)";

constexpr size_t kMostSignals = 1'000'000'000;

int main(int argc, char** argv) {
  DataJob job;
  cli::Command command("gen-data", "Draw sparse signals x and measure them: b = Ax + noise.",
                       kExamples);
  command.input("DICTIONARY", job.dictionary, "The matrix A, or a bundle with it (default: stdin)");
  command.option("--count S", job.count, cli::whole(1, kMostSignals), "Signals (default 1024)");
  cli::add_signal_options(command, job.model);
  command.option(
      "--joint L",
      [&](std::string_view value) {
        job.model.joint = value == "all" ? kJointAll : cli::whole(1)(value);
      },
      "Each L consecutive signals share a support; all ties the whole file");
  command.flag("--complex", job.complex, "Complex signals and noise, even if A is real");
  command.option("--signals FILE", job.signals, cli::text, "Measure these instead of drawing any");
  command.flag("--signals-in-rows", job.signals_in_rows, "Each row of that file is a signal");
  command.option("--seed S", job.seed, cli::whole(0),
                 "The random seed (default: a fresh one, which the bundle records)");
  command.option("--precision TYPE", job.precision, cli::precision,
                 "Of b and x: f64 (default) or f32");
  cli::add_output_options(command, job.output, job.format);

  return command.run(argc, argv, [&] {
    if (job.signals.empty()) {
      command.refuse({"--signals-in-rows"}, "applies only to --signals");
    } else {
      command.refuse({"--count", "--sparsity", "--nonzeros", "--amplitude"},
                     "is for drawing signals, so it cannot go with --signals");
    }
    cli::Progress progress;
    generate_data(job, cli::console_listener(progress));
  });
}

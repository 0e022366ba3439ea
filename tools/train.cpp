#include "api/train_job.hpp"
#include "cli/output_options.hpp"
#include "cli/signal_options.hpp"
#include "networks/inference.hpp"

using namespace stela;

constexpr auto kExamples = R"(
stela train A.npy --sparsity 0.1 --snr 20 -o lstela.json
stela train A.npy --method lamp --layers 8 --snr 20 -o lamp.json
stela gen-data A.npy --count 5120 --snr 20 | stela train --method alista -o alista.json
stela train A.npy --method lista-cpss --snr 10:40 --sparsity 0.02:0.12 --resume -o cpss.npz
)";

namespace {

void add_network_options(cli::Command& command, TrainOptions& options) {
  command.section("The network");
  command.option("--method NAME", options.method, cli::one_of(network_names()),
                 cli::alternatives(network_names()) + " (default lstela)");
  command.option("--layers L", options.layers, cli::whole(1, kMostLayers), "Layers (default 16)");
  command.option("--support P,...", options.support, cli::list_of(cli::number(0, 1)),
                 "Fixed trusted fractions, layer by layer; the last one repeats");
  command.flag("--tied", options.tied, "All layers share their learned matrices");
  command.flag("--whiten", options.whiten, "Whiten the dictionary first (lstela and l-lstela)");
}

void add_training_options(cli::Command& command, TrainJob& job) {
  TrainOptions& options = job.options;
  command.section("The training");
  command.option("--recipe NAME", options.recipe, cli::one_of(recipe_names()),
                 "fast (default), or the published paper or stagewise");
  command.option("--steps N", options.steps, cli::whole(1), "Optimiser steps in all, at most");
  command.option("--batch N", options.batch, cli::whole(1, 1 << 20), "Signals in a step");
  command.option("--rate FACTOR", options.rate, cli::positive, "Multiplies the learning rates");
  command.option("--tau TAU", options.tau, cli::number(0),
                 "Hold the smoothing of the selection constant");
  command.option("--seed S", options.seed, cli::whole(0), "The random seed (default 0)");
  command.flag("--resume", options.resume, "Continue from OUTPUT.ckpt, if it is there");
  command.option("--log FILE", job.log, cli::text, "Write the learning curve, as CSV");
  command.flag("--check-gradients", job.check_gradients,
               "Compare the gradient with finite differences; train afterwards only with -o");
}

}  // namespace

int main(int argc, char** argv) {
  TrainJob job;
  SignalModel signals;
  cli::Command command("train", "Train an unrolled network to recover x from b.", kExamples);
  command.input("INPUT", job.input, "A bundle of A, b and x, or a dictionary (default: stdin)");
  command.option("-o,--output FILE", job.output, cli::text,
                 "The model, .json or .npz (default: stdout)");
  command.option("--to FORMAT", job.format, cli::one_of({"json", "npz"}),
                 "json or npz, for stdout");
  add_network_options(command, job.options);
  command.option("--joint L", job.joint, cli::whole(1, 1 << 20),
                 "Each L consecutive signals share a support (lstela and l-lstela)");
  add_training_options(command, job);
  command.section("Signals to draw for a dictionary");
  cli::add_signal_options(command, signals);
  command.flag("--complex", job.complex, "Complex signals and noise, even if A is real");

  return command.run(argc, argv, [&] {
    for (const auto* name : {"--sparsity", "--nonzeros", "--snr", "--amplitude", "--complex"}) {
      if (command.given(name)) job.signals = signals;
    }
    job.check_only = job.check_gradients && !command.given("--output");
    cli::Progress progress;
    job.options.progress = [&](double done, const std::string& state) {
      progress.update(done, state);
    };
    if (const auto fault = run_train_job(job, cli::console_listener(progress))) {
      cli::print_error("the model is written, but " + *fault);
      command.exit_with(cli::Exit::unconverged);
    }
  });
}

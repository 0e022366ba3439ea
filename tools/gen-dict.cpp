#include "api/generate.hpp"
#include "cli/output_options.hpp"

using namespace stela;

constexpr auto kExamples = R"(
stela gen-dict --rows 250 --cols 500 -o A.npy
stela gen-dict --condition 50 --seed 3 -o A.mat
stela gen-dict --kind steering --rows 16 --cols 64 --to csv
)";

int main(int argc, char** argv) {
  DictionaryJob job;
  DictionaryOptions& options = job.options;
  cli::Command command("gen-dict", "Make a dictionary A with unit columns.", kExamples);
  command.option("--rows M", options.rows, cli::whole(1), "Measurements (default 250)");
  command.option("--cols N", options.cols, cli::whole(1), "Unknowns (default 500)");
  command.option("--kind KIND", options.kind, cli::one_of(dictionary_kinds()),
                 cli::alternatives(dictionary_kinds()) + " (default gaussian)");
  command.option("--condition K", options.condition, cli::number(1),
                 "Log-space the singular values from 1 to 1/K before scaling the columns");
  command.flag("--complex", options.complex, "Complex gaussian or bernoulli entries");
  command.option("--seed S", options.seed, cli::whole(0), "The random seed (default 0)");
  command.option("--precision TYPE", options.precision, cli::precision, "f64 (default) or f32");
  cli::add_output_options(command, job.output, job.format);

  return command.run(argc, argv, [&] { generate_dictionary(job); });
}

#include "api/dictionary_job.hpp"
#include "api/signal_files.hpp"
#include "cli/output_options.hpp"

using namespace stela;

constexpr auto kExamples = R"(
stela gen-dict --rows 250 --cols 500 -o A.npy
stela gen-dict --condition 50 --seed 3 -o A.mat
stela gen-dict --kind steering --rows 16 --angles -90:1:90 -o array.npz
stela gen-dict --kind convolution --kernel wavelet.txt --shape 100000 -o A.npz
stela gen-dict --kind fourier --mask mask.npy -o A.npz
)";

int main(int argc, char** argv) {
  DictionaryJob job;
  DictionaryOptions& options = job.options;
  cli::Command command(
      "gen-dict", "Make a dictionary A: a matrix with unit columns, or an operator.", kExamples);
  command.option("--kind KIND", options.kind, cli::one_of(all_kinds()),
                 cli::alternatives(all_kinds()) + " (default gaussian)");
  cli::add_output_options(command, job.output, job.format);

  command.section("Matrices");
  command.option("--rows M", options.rows, cli::whole(1), "Measurements (default 250)");
  command.option("--cols N", options.cols, cli::whole(1), "Unknowns (default 500)");
  command.option("--condition K", options.condition, cli::number(1),
                 "Log-space the singular values from 1 to 1/K before scaling the columns");
  command.flag("--complex", options.complex, "Complex gaussian or bernoulli entries");
  command.option("--seed S", options.seed, cli::whole(0), "The random seed (default 0)");
  command.option("--precision TYPE", options.precision, cli::precision, "f64 (default) or f32");

  command.section("Steering vectors");
  command.option("--angles FROM:STEP:TO", options.angles, parse_angles,
                 "A column for each of these degrees from broadside");
  command.option("--spacing D", options.spacing, cli::positive,
                 "Between the sensors, in wavelengths (default 0.5)");
  command.option("--positions FILE", job.positions, cli::text,
                 "Of the sensors along their line, in wavelengths");
  command.exclusive("--angles", "--cols");
  command.exclusive("--positions", "--rows");

  command.section("Operators");
  command.option("--shape N|HxW", job.shape, parse_shape, "Of the signal (default: the mask's)");
  command.option("--kernel FILE", job.kernel, cli::text, "Of a convolution");
  command.flag("--circular", job.circular, "The convolution wraps around");
  command.option("--mask FILE", job.mask, cli::text,
                 "Nonzero where fourier, dct or identity keeps a sample");
  command.flag("--centred", job.centred,
               "The Fourier mask and samples have zero frequency mid-way");

  return command.run(argc, argv, [&] {
    if (makes_operator(job)) {
      command.refuse({"--rows", "--cols", "--condition", "--complex", "--seed", "--precision",
                      "--angles", "--spacing", "--positions"},
                     "is for a matrix, not for an operator");
    } else {
      command.refuse({"--shape", "--kernel", "--circular", "--mask", "--centred"},
                     "is for an operator: --kind convolution, or fourier, dct or identity with "
                     "--mask or --shape");
    }
    generate_dictionary(job);
  });
}

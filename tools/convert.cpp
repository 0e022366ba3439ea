#include "api/convert.hpp"

#include "cli/command.hpp"
#include "io/format.hpp"

using namespace stela;

int main(int argc, char** argv) {
  cli::Command command("convert",
                       "Convert a matrix, bundle or model; assemble a bundle; or join shards.",
                       "stela convert mine.mat:Y -o b.npy\n"
                       "stela convert result.npz:x_hat --transpose --to csv\n"
                       "stela convert A=A.csv b=b.csv x=x.csv -o data.npz\n"
                       "stela convert part-*.npz -o result.npz");
  ConvertOptions options;
  command.inputs(
      "INPUT", options.arguments,
      "FILE, FILE:NAME or the shards of a run; NAME=FILE adds to a bundle (default: stdin)");
  command.option("-o,--output FILE", options.output, cli::text,
                 "Where to write; the extension picks the format (default: stdout)");
  command.option(
      "--to FORMAT", options.to, cli::text,
      "The format for stdout: " + cli::alternatives(matrix_format_names()) + "; json for a model");
  command.flag("--transpose", options.transpose,
               "Exchange the rows and columns of a matrix, without conjugating");
  command.flag("--signals-in-rows", options.signals_in_rows,
               "Each row of b=, x= and x_hat= is a signal");

  return command.run(argc, argv, [&] {
    for (const std::string& array : convert(options)) {
      cli::note("left out " + array + ", which the output cannot hold");
    }
  });
}

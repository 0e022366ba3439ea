#include "api/describe.hpp"
#include "cli/command.hpp"

using namespace stela;

int main(int argc, char** argv) {
  cli::Command command("info", "Describe a matrix, a bundle or a model.",
                       "stela info A.npy\n"
                       "stela info mine.mat\n"
                       "stela info lstela.json --format csv");
  std::string input = "-";
  std::string path;
  std::string format_name;
  bool full = false;
  command.input("INPUT", input, "FILE or FILE:NAME (default: stdin)");
  command.option("-o,--output FILE", path, cli::text, "Where to write (default: stdout)");
  command.option("--format FORMAT", format_name, cli::one_of({"text", "json", "csv"}),
                 "text, json or csv (default: from the output's extension, else text)");
  command.flag("--full", full, "Find the coherence, rank and condition however long that takes");

  return command.run(argc, argv, [&] {
    const TableFormat format = table_format(format_name, path);
    Output output(path, {input});
    const Description description = describe(open_input(input), full);
    write_description(description, output, format);
    if (description.abridged) {
      cli::note(
          "the coherence and condition of so large a matrix take a while; add --full for them");
    }
  });
}

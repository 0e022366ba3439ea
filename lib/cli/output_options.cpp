#include "cli/output_options.hpp"

#include "io/format.hpp"

namespace stela::cli {

void add_output_options(Command& command, std::string& path, std::string& format) {
  command.option("-o,--output FILE", path, text,
                 "Write here instead of stdout, in the format that the extension names");
  command.option("--to FORMAT", format, one_of(matrix_format_names()),
                 "The format for stdout: " + alternatives(matrix_format_names()));
}

Listener console_listener(Progress& progress) {
  return {[&progress](double fraction) { progress.update(fraction); }, note, detail};
}

}  // namespace stela::cli

// The readers of .npy, .npz, PNG and MAT version 4, and our checks of version 5, whose rest is
// matio's to parse.

#include "fuzz.hpp"
#include "io/matlab/mat_frame.hpp"
#include "io/model_file.hpp"
#include "io/recognise.hpp"

void parse(std::string_view input) {
  const auto bytes = stela::borrow_bytes(input);
  const stela::Format format = stela::recognise(*bytes);
  const stela::MatVersion version = stela::mat_version(input);
  if (version == stela::MatVersion::v5) stela::count_mat_variables(*bytes);
  if (format == stela::Format::txt || version != stela::MatVersion::other) return;
  const stela::Input file = stela::open_input(bytes, "input");
  for (const stela::Member& member : file.members) {
    read_both_ways(member.matrix);
    if (member.text) member.text();
  }
  if (file.model.empty()) file.matrix("b");
  stela::read_model(file);
}

// The readers of .npy, .npz, PNG and MAT version 4, and our checks of version 5, whose rest is
// matio's to parse.

#include "fuzz.hpp"
#include "io/matlab/mat_frame.hpp"
#include "io/model_file.hpp"
#include "io/recognise.hpp"

void parse(std::string_view input) {
  const auto bytes = stela::borrow_bytes(input);
  const stela::Format format = stela::recognise(*bytes);
  const bool later_mat =
      input.size() >= 128 && (input.substr(126, 2) == "IM" || input.substr(126, 2) == "MI");
  if (format == stela::Format::mat && later_mat) stela::list_mat_frames(*bytes);
  if (format == stela::Format::txt || (format == stela::Format::mat && later_mat)) return;
  const stela::Input file = stela::open_input(bytes, "input");
  for (const stela::Member& member : file.members) {
    read_both_ways(member.matrix);
    if (member.text) member.text();
  }
  if (file.model.empty()) file.matrix("b");
  stela::read_model(file);
}

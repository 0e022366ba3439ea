// The .npz reader, and our checks of a .mat file. The rest of that format is matio's to parse.

#include "fuzz.hpp"
#include "io/mat_frame.hpp"
#include "io/model_file.hpp"
#include "io/recognise.hpp"

void parse(std::string_view input) {
  const auto bytes = stela::borrow_bytes(input);
  const stela::Format format = stela::recognise(*bytes);
  if (format == stela::Format::mat) stela::count_mat_variables(*bytes, stela::mat_version(input));
  if (format != stela::Format::npz) return;
  const stela::Input bundle = stela::open_input(bytes, "input");
  for (const stela::Member& member : bundle.members) read_both_ways(member.matrix);
  if (bundle.model.empty()) bundle.matrix("b");
  stela::read_model(bundle);
}

// The .npy and .npz readers, and our checks of a .mat file, whose rest is matio's to parse.

#include "fuzz.hpp"
#include "io/matlab/mat_frame.hpp"
#include "io/model_file.hpp"
#include "io/numpy/npy.hpp"
#include "io/recognise.hpp"

void parse(std::string_view input) {
  const auto bytes = stela::borrow_bytes(input);
  const stela::Format format = stela::recognise(*bytes);
  if (format == stela::Format::mat) stela::count_mat_variables(*bytes, stela::mat_version(input));
  if (format != stela::Format::npy && format != stela::Format::npz) return;
  const stela::Input file = stela::open_input(bytes, "input");
  for (const stela::Member& member : file.members) read_both_ways(member.matrix);
  if (format == stela::Format::npy) stela::read_npy_text(*bytes);
  if (file.model.empty()) file.matrix("b");
  stela::read_model(file);
}

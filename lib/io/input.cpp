#include "io/input.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

#include "io/image/png.hpp"
#include "io/json.hpp"
#include "io/matlab/mat.hpp"
#include "io/numpy/npy.hpp"
#include "io/numpy/npz.hpp"
#include "io/operator_file.hpp"
#include "io/recognise.hpp"
#include "io/strings.hpp"
#include "io/text/mtx.hpp"
#include "io/text/text.hpp"

namespace stela {
namespace {

bool exists(const std::string& path) {
  std::error_code ignored;
  return path == "-" || std::filesystem::exists(path, ignored);
}

void open_text(Bytes& bytes, Input& input) {
  const Text content(bytes);
  const std::string_view text = content.view();
  input.format = recognise_text(text);
  if (input.format == Format::json) {
    check_json_size(text.size());
    input.model = text;
    return;
  }
  input.members.push_back(matrix_member({}, input.format == Format::mtx
                                                ? parse_matrix_market(text, input.name)
                                                : parse_text_matrix(text, input.name)));
}

void keep_only(Input& input, const std::string& name) {
  if (!input.container) {
    throw Error(std::format("{} has no named arrays; drop ':{}'", input.name, name));
  }
  const Member* member = input.member(name);
  if (member == nullptr) {
    throw Error(
        std::format("{} has no array '{}'; it holds {}", input.name, name, input.contents()));
  }
  input.members = {*member};
  input.container = false;
  input.model.clear();
}

bool has_numbers(const Member& member, size_t most_axes) {
  return member.matrix && member.matrix.shape().size() <= most_axes;
}

const Reader& reader_of(const Input& input, const Member& member, size_t most_axes) {
  if (has_numbers(member, most_axes)) return member.matrix;
  throw Error(std::format("{}{}{} is not a matrix of numbers: it is {}", input.name,
                          member.name.empty() ? "" : ":", printable(member.name),
                          member.description));
}

const Member& only_array(const Input& input, size_t most_axes) {
  if (input.members.size() == 1) return input.members.front();
  for (const size_t least : {2, 1}) {
    const auto fits = [&](const Member& member) {
      return has_numbers(member, most_axes) && entry_count(member.matrix.shape()) >= least;
    };
    const auto count = std::ranges::count_if(input.members, fits);
    if (count == 1) return *std::ranges::find_if(input.members, fits);
    if (count > 1) {
      throw Error(std::format("{} holds {}; pick one as {}:NAME", input.name, input.contents(),
                              input.name == display_name("-") ? "-" : input.name));
    }
  }
  throw Error(
      std::format("{} has no matrix of numbers; it holds {}", input.name, input.contents()));
}

Reader intended_array(const Input& input, std::string_view preferred, size_t most_axes) {
  if (!input.model.empty()) {
    throw Error(input.name + (input.format == Format::json
                                  ? " is JSON, which holds a model, not a matrix"
                                  : " is a model, not a matrix"));
  }
  const Member* named = input.container ? input.member(preferred) : nullptr;
  const Reader& reader =
      reader_of(input, named != nullptr ? *named : only_array(input, most_axes), most_axes);
  if (reader.rows() == 0 || reader.cols() == 0) {
    throw Error(std::format("{} is empty ({})", reader.name(), shape_text(reader.shape())));
  }
  return reader;
}

}  // namespace

Member matrix_member(std::string name, const Reader& matrix, std::string_view type) {
  return {std::move(name),
          std::format("{} {}{}", shape_text(matrix.shape()), matrix.is_sparse() ? "sparse " : "",
                      type.empty() ? matrix.layout().type() : std::string(type)),
          matrix};
}

const Member* Input::member(std::string_view wanted) const {
  const auto found = std::ranges::find(members, wanted, &Member::name);
  return found == members.end() ? nullptr : &*found;
}

Reader Input::find(std::string_view wanted) const {
  const Member* found = container ? member(wanted) : nullptr;
  return found != nullptr ? reader_of(*this, *found, kMostAxes) : Reader();
}

Reader Input::array(std::string_view preferred) const {
  return intended_array(*this, preferred, kMostAxes);
}

Reader Input::matrix(std::string_view preferred) const {
  return intended_array(*this, preferred, 2);
}

std::string Input::contents() const {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const Member& held : members) {
    parts.push_back(std::format("{} ({})", printable(held.name), held.description));
  }
  return parts.empty() ? "nothing" : join(parts, ", ");
}

Input open_input(const std::shared_ptr<Bytes>& bytes, const std::string& name) {
  if (bytes->size() == 0) throw Error(name + " is empty");
  Input input;
  input.name = name;
  naming(name, [&] {
    input.format = recognise(*bytes);
    input.container = holds_bundle(input.format);
    if (input.format == Format::npy) return input.members.push_back(open_npy(bytes, name));
    if (input.format == Format::png) return input.members.push_back(open_png(*bytes, name));
    if (!input.container) return open_text(*bytes, input);
    input.format == Format::npz ? open_npz(bytes, input) : open_mat(bytes, input);
    gather_operators(input);
  });
  return input;
}

Input open_input(const std::string& argument) {
  const std::string path = input_path(argument);
  Input input = open_input(open_bytes(path), display_name(path));
  if (path != argument) keep_only(input, argument.substr(path.size() + 1));
  return input;
}

std::string input_path(const std::string& argument) {
  const size_t colon = argument.rfind(':');
  if (colon == std::string::npos || exists(argument)) return argument;
  const std::string path = argument.substr(0, colon);
  return exists(path) ? path : argument;
}

}  // namespace stela

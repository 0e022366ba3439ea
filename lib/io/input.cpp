#include "io/input.hpp"

#include <algorithm>
#include <filesystem>
#include <format>

#include "io/json.hpp"
#include "io/matlab/mat.hpp"
#include "io/numpy/npy.hpp"
#include "io/numpy/npz.hpp"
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
  Member member;
  member.matrix = input.format == Format::mtx ? Reader(input.name, parse_matrix_market(text))
                                              : parse_text_matrix(text, input.name);
  member.description = member.matrix.layout().shape() + " " + member.matrix.layout().type();
  input.members.push_back(std::move(member));
}

const Member* member_named(const Input& input, std::string_view name) {
  const auto found = std::find_if(input.members.begin(), input.members.end(),
                                  [&](const Member& member) { return member.name == name; });
  return found == input.members.end() ? nullptr : &*found;
}

void keep_only(Input& input, const std::string& name) {
  if (!input.container) {
    throw Error(std::format("{} has no named arrays; drop ':{}'", input.name, name));
  }
  const Member* member = member_named(input, name);
  if (member == nullptr) {
    throw Error(
        std::format("{} has no array '{}'; it holds {}", input.name, name, input.contents()));
  }
  input.members = {*member};
  input.container = false;
  input.model.clear();
}

const Reader& matrix_of(const Input& input, const Member& member) {
  if (member.matrix) return member.matrix;
  throw Error(std::format("{}{}{} is not a matrix of numbers: it is {}", input.name,
                          member.name.empty() ? "" : ":", printable(member.name),
                          member.description));
}

size_t entries(const Member& member) { return member.matrix.rows() * member.matrix.cols(); }

const Member& only_matrix(const Input& input) {
  if (input.members.size() == 1) return input.members.front();
  for (const size_t least : {2, 1}) {
    const auto fits = [&](const Member& member) { return entries(member) >= least; };
    const auto count = std::count_if(input.members.begin(), input.members.end(), fits);
    if (count == 1) return *std::find_if(input.members.begin(), input.members.end(), fits);
    if (count > 1) {
      throw Error(std::format("{} holds {}; pick one as {}:NAME", input.name, input.contents(),
                              input.name == display_name("-") ? "-" : input.name));
    }
  }
  throw Error(
      std::format("{} has no matrix of numbers; it holds {}", input.name, input.contents()));
}

}  // namespace

Reader Input::find(std::string_view member) const {
  const Member* found = container ? member_named(*this, member) : nullptr;
  return found != nullptr ? matrix_of(*this, *found) : Reader();
}

Reader Input::matrix(std::string_view preferred) const {
  if (!model.empty()) {
    throw Error(name + (format == Format::json ? " is JSON, which holds a model, not a matrix"
                                               : " is a model, not a matrix"));
  }
  Reader reader = find(preferred);
  if (!reader) reader = matrix_of(*this, only_matrix(*this));
  if (reader.rows() == 0 || reader.cols() == 0) {
    throw Error(std::format("{} is empty ({})", reader.name(), reader.layout().shape()));
  }
  return reader;
}

std::string Input::contents() const {
  std::vector<std::string> parts;
  parts.reserve(members.size());
  for (const Member& member : members) {
    parts.push_back(std::format("{} ({})", printable(member.name), member.description));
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
    if (input.format == Format::npz) return open_npz(bytes, input);
    if (input.format == Format::mat) return open_mat(bytes, input);
    open_text(*bytes, input);
  });
  return input;
}

Input open_input(const std::string& argument) {
  const std::string path = input_path(argument);
  const auto streamable = [](Bytes& head) {
    const Format format = recognise(head);
    return format == Format::npy || format == Format::mat;
  };
  Input input = open_input(open_bytes(path, streamable), display_name(path));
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

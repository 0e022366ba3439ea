#include "io/matlab/mat.hpp"

#include <format>

#include "io/entries/sparse.hpp"
#include "io/json.hpp"
#include "io/matlab/versions.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

/// The header of a later version ends in its number, and two letters that show the byte order.
bool has_version(std::string_view head, char number) {
  const std::string_view mark = head.size() >= 128 ? head.substr(124, 4) : "";
  return mark == std::string{'\0', number, 'I', 'M'} || mark == std::string{number, '\0', 'M', 'I'};
}

}  // namespace

bool is_mat(std::string_view head) {
  return has_version(head, 1) || has_version(head, 2) || is_mat_v4(head);
}

void open_mat(const std::shared_ptr<Bytes>& bytes, Input& input) {
  if (const std::string head = bytes->text(0, 128); has_version(head, 1)) {
    open_mat_v5(*bytes, input);
  } else if (has_version(head, 2)) {
    open_mat_v73(*bytes, input);
  } else {
    open_mat_v4(bytes, input);
  }
  if (const Member* meta = input.member(kMatMeta); meta != nullptr && meta->text) {
    input.stages = stages_from_json(meta->text);
    std::erase_if(input.members, [](const Member& member) { return member.name == kMatMeta; });
  }
}

size_t mat_word(std::string_view bytes, size_t index, bool big_endian) {
  size_t value = 0;
  for (size_t i = 0; i < 4 && 4 * index + 4 <= bytes.size(); ++i) {
    value = value << 8 | static_cast<unsigned char>(bytes[4 * index + (big_endian ? i : 3 - i)]);
  }
  return value;
}

std::string variable_name(const Input& input, std::string_view variable) {
  return input.name + ":" + printable(variable);
}

void check_plausible(const Shape& shape, size_t file_bytes) {
  constexpr double best_compression = 1100;  // deflate packs at most 1032 bytes into one
  if (claimed_entries(shape) > best_compression * static_cast<double>(file_bytes)) {
    throw Error(std::format("a variable claims to be {}, which the file is too small to hold",
                            shape_text(shape)));
  }
}

Array join_parts(const Array& real, const Array& imaginary) {
  Array whole(Layout{real.rows(), real.cols(), true, real.precision()});
  whole.visit([&]<class T>(View<T> pairs) {
    for (size_t i = 0; i < real.rows() * real.cols(); ++i) {
      pairs.data[2 * i] = real.reals<T>().data[i];
      pairs.data[2 * i + 1] = imaginary.reals<T>().data[i];
    }
  });
  return whole;
}

Member text_member(std::string name, const Reader& codes) {
  const auto read = [codes] {
    check_json_size(entry_count(codes.shape()));
    const Array numbers = numbers_of(codes, false);
    std::string text;
    for (const double code : numbers.reals<double>().column(0))
      text += static_cast<char>(to_index(code));
    return text;
  };
  return {
      .name = std::move(name), .description = shape_text(codes.shape()) + " text", .text = read};
}

}  // namespace stela

// Version 4 is a short header and plain numbers. matio misplaces sparse entries that are unsorted.
#include <array>
#include <bit>
#include <optional>

#include "io/entries/raw.hpp"
#include "io/entries/sparse.hpp"
#include "io/matlab/versions.hpp"

namespace stela {
namespace {

constexpr size_t kHeaderBytes = 20;

/// A variable opens with five words: its type as decimal digits (byte order, 0, element, kind), its
/// rows, its columns, whether it is complex, and the length of its name.
struct Header {
  enum Kind { dense, text, sparse };

  RawArray array;
  Kind kind = dense;
  bool complex = false;
  size_t name_bytes = 0;

  static std::optional<Header> parse(std::string_view head) {
    if (head.size() < kHeaderBytes) return std::nullopt;
    const bool big_endian = mat_word(head, 0, true) / 100 == 10;
    const auto field = [&](size_t index) { return mat_word(head, index, big_endian); };
    const size_t type = field(0) - (big_endian ? 1000 : 0);
    constexpr std::array<Element, 6> elements{
        {{'f', 8}, {'f', 4}, {'i', 4}, {'i', 2}, {'u', 2}, {'u', 1}}};
    if (type / 10 >= elements.size() || type % 10 > 2 || field(3) > 1 || field(4) == 0 ||
        field(4) > 4096) {
      return std::nullopt;
    }
    Element element = elements.at(type / 10);
    element.swapped = big_endian != (std::endian::native == std::endian::big);
    return Header{
        {element, {field(1), field(2)}}, static_cast<Kind>(type % 10), field(3) == 1, field(4)};
  }
};

/// Each row is an entry: its row and column from 1, and its one or two parts. The last is the size.
Reader sparse_reader(const Reader& table) {
  require_sound(table.rows() > 0 && (table.cols() == 3 || table.cols() == 4));
  const size_t count = table.rows() - 1;
  const Array size = table.transposed().read(count, 1).as(Precision::f64, false);
  const Layout layout{to_index(size.reals<double>()(0, 0)), to_index(size.reals<double>()(1, 0)),
                      table.cols() == 4};
  const auto load = [=] {
    const Array numbers = table.unchecked().read().as(Precision::f64, false);
    const View<double> entry = numbers.reals<double>();
    return compress(layout, [&](const AddEntry& add) {
      for (size_t k = 0; k < count; ++k) {
        add(to_index(entry(k, 0) - 1), to_index(entry(k, 1) - 1),
            {entry(k, 2), layout.complex ? entry(k, 3) : 0});
      }
    });
  };
  return {table.name(), std::make_shared<SparseStorage>(layout, load)};
}

Reader complex_reader(const Reader& real, const Reader& imaginary) {
  Layout layout = real.layout();
  layout.complex = true;
  return {real.name(), derived_storage(layout, [=](size_t first, size_t count) {
            return join_parts(real.unchecked().read(first, count),
                              imaginary.unchecked().read(first, count));
          })};
}

}  // namespace

bool is_mat_v4(std::string_view head) { return Header::parse(head).has_value(); }

void open_mat_v4(const std::shared_ptr<Bytes>& bytes, Input& input) {
  for (size_t offset = 0; offset < bytes->size();) {
    const std::optional<Header> header = Header::parse(bytes->text(offset, kHeaderBytes));
    const size_t start = offset + kHeaderBytes + (header ? header->name_bytes : 0);
    const size_t parts = header && header->complex ? 2 : 1;
    if (!header || start > bytes->size() ||
        entry_count(header->array.shape) >
            (bytes->size() - start) / (parts * header->array.element.size)) {
      throw Error("a variable is larger than the rest of the file; the data is cut short");
    }
    std::string name = bytes->text(offset + kHeaderBytes, header->name_bytes);
    name.resize(std::min(name.find('\0'), name.size()));
    const auto part = [&](size_t index) {
      return raw_reader(variable_name(input, name), header->array, bytes,
                        start + index * header->array.bytes());
    };
    input.members.push_back(
        header->kind == Header::text     ? text_member(name, part(0))
        : header->kind == Header::sparse ? matrix_member(name, sparse_reader(part(0)))
        : header->complex ? matrix_member(name, complex_reader(part(0), part(1)))
                          : matrix_member(name, part(0), header->array.element.name()));
    offset = start + parts * header->array.bytes();
  }
}

}  // namespace stela

#include "io/numpy/npy.hpp"

#include <bit>
#include <charconv>
#include <format>

#include "io/json.hpp"
#include "io/numpy/npy_header.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

class NpyWriter : public Writer {
 public:
  explicit NpyWriter(Output& output) : Writer(output, Format::npy) {}

 private:
  void start(const std::string& /*name*/, const RawArray& array) override {
    const std::string header = make_npy_header(array);
    output().reserve(header.size() + array.bytes());
    output().write(header);
  }

  void put(const Array& entries) override {
    output().write({entries.data(), entries.layout().bytes()});
  }
};

/// Reads a type such as "<f8". What it cannot read has size 0.
Element parse_descr(std::string_view descr) {
  if (descr.size() < 2) return {'V', 0};
  const char foreign = std::endian::native == std::endian::little ? '>' : '<';
  Element element{descr[1], 0, descr[0] == foreign};
  const char* end = descr.data() + descr.size();
  if (std::from_chars(descr.data() + 2, end, element.size).ptr != end) element.size = 0;
  return element;
}

bool is_text(const Element& element) { return element.kind == 'S' || element.kind == 'U'; }

std::string type_name(const Element& element, const std::string& descr) {
  if (element.supported()) return element.name();
  if (element.kind == 'O') return "pickled Python objects";
  if (is_text(element)) return "text";
  return element.kind == 'V' ? "structured records" : "of type " + excerpt(descr);
}

void check_size(const RawArray& array, size_t present, const std::string& description) {
  const double claimed = claimed_entries(array.shape) * static_cast<double>(array.element.size);
  if (claimed == static_cast<double>(present)) return;
  throw Error(std::format("the header promises {} ({:.0f} bytes) but {} bytes follow; {}",
                          description, claimed, present,
                          claimed > static_cast<double>(present)
                              ? "the data is cut short"
                              : "an .npy file must hold exactly one array"));
}

}  // namespace

Member open_npy(const std::shared_ptr<Bytes>& bytes, const std::string& name) {
  const NpyHeader header = read_npy_header(*bytes);
  const RawArray array{parse_descr(header.descr), header.shape, header.fortran_order};
  Member member{.description =
                    shape_text(array.shape) + " " + type_name(array.element, header.descr)};
  if (is_text(array.element) && entry_count(array.shape) == 1) {
    member.text = [bytes, header] {
      check_json_size(bytes->size());
      std::string text = bytes->text(header.data_offset);
      if (header.descr[1] == 'S') return text;
      return to_utf8(std::move(text), header.descr.starts_with('>') ? "UTF-32BE" : "UTF-32LE");
    };
  }
  if (!array.element.supported() || array.shape.size() > kMostAxes) return member;
  check_size(array, bytes->size() - header.data_offset, member.description);
  member.matrix = raw_reader(name, array, bytes, header.data_offset);
  return member;
}

std::unique_ptr<Writer> make_npy_writer(Output& output) {
  return std::make_unique<NpyWriter>(output);
}

}  // namespace stela

#include "io/numpy/npy.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <format>

#include "io/element.hpp"
#include "io/numpy/npy_header.hpp"
#include "io/storage.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

class NpyStorage : public Storage {
 public:
  NpyStorage(const Arrangement& arrangement, std::shared_ptr<Bytes> bytes, size_t offset,
             const Element& element)
      : Storage(arrangement), bytes_(std::move(bytes)), offset_(offset), element_(element) {}

  bool prepare(bool whole_columns) override {
    if (!whole_columns) bytes_->allow_random_access();
    return !bytes_->sequential();
  }

  void read(size_t top, size_t left, const Array& block) override {
    if (element_.native()) return read_raw(top, left, block.layout(), block.data());
    std::vector<std::byte> raw(block.rows() * block.cols() * element_.size);
    read_raw(top, left, block.layout(), raw.data());
    element_.decode(raw, block);
  }

 private:
  void read_raw(size_t top, size_t left, const Layout& block, std::byte* into) {
    const size_t stride = arrangement().layout.rows * element_.size;
    const size_t run = block.rows * element_.size;
    const size_t start = offset_ + left * stride + top * element_.size;
    if (run == stride) return bytes_->read(start, {into, run * block.cols});
    // Reading through a short gap costs less than another system call.
    const size_t together = stride - run < 4096 ? divide_up(strip_bytes(), stride) : 1;
    std::vector<std::byte> gapped(together > 1 ? together * stride : 0);
    for (size_t col = 0; col < block.cols; col += together) {
      const size_t count = std::min(together, block.cols - col);
      std::byte* const target = count > 1 ? gapped.data() : into + col * run;
      bytes_->read(start + col * stride, {target, (count - 1) * stride + run});
      for (size_t i = 0; count > 1 && i < count; ++i)
        std::copy_n(&gapped[i * stride], run, into + (col + i) * run);
    }
  }

  std::shared_ptr<Bytes> bytes_;
  size_t offset_;
  Element element_;
};

class NpyWriter : public Writer {
 public:
  explicit NpyWriter(Output& output) : output_(output) {}

  void finish(const std::vector<Record>& /*stages*/) override {
    require_complete();
    output_.commit();
  }

 private:
  void start(const std::string& /*name*/, const Arrangement& stored) override {
    const std::string header = make_npy_header(stored);
    output_.reserve(header.size() + stored.layout.bytes());
    output_.write(header);
  }

  void put(const Array& columns) override {
    output_.write({columns.data(), columns.layout().bytes()});
  }

  Output& output_;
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

std::string type_name(const Element& element, const std::string& descr) {
  if (element.supported()) return element.name();
  if (element.kind == 'O') return "pickled Python objects";
  if (element.kind == 'S' || element.kind == 'U') return "text";
  return element.kind == 'V' ? "structured records" : "of type " + excerpt(descr);
}

void check_size(const Arrangement& stored, const Element& element, size_t present,
                const std::string& description) {
  const double claimed = static_cast<double>(stored.layout.rows) *
                         static_cast<double>(stored.layout.cols) *
                         static_cast<double>(element.size);
  if (claimed == static_cast<double>(present)) return;
  throw Error(std::format("the header promises {} ({:.0f} bytes) but {} bytes follow; {}",
                          description, claimed, present,
                          claimed > static_cast<double>(present)
                              ? "the data is cut short"
                              : "an .npy file must hold exactly one array"));
}

}  // namespace

std::string shape_text(const std::vector<size_t>& shape) {
  if (shape.empty()) return "scalar";
  std::vector<std::string> sizes;
  sizes.reserve(shape.size());
  for (const size_t size : shape) sizes.push_back(std::to_string(size));
  return join(sizes, "×");
}

Member open_npy(const std::shared_ptr<Bytes>& bytes, const std::string& name) {
  const NpyHeader header = read_npy_header(*bytes);
  const Element element = parse_descr(header.descr);
  const std::vector<size_t>& shape = header.shape;
  Member member;
  member.description = shape_text(shape) + " " + type_name(element, header.descr);
  if (!element.supported() || shape.size() > 2) return member;

  const size_t rows = shape.empty() ? 1 : shape[0];
  const size_t cols = shape.size() == 2 ? shape[1] : 1;
  const bool row_major = !header.fortran_order && rows > 1 && cols > 1;
  const Arrangement stored{row_major ? element.layout(cols, rows) : element.layout(rows, cols),
                           row_major, shape.size() == 1};
  check_size(stored, element, bytes->size() - header.data_offset, member.description);
  member.matrix =
      Reader(name, std::make_shared<NpyStorage>(stored, bytes, header.data_offset, element));
  return member;
}

std::string read_npy_text(Bytes& bytes) {
  const NpyHeader header = read_npy_header(bytes);
  std::string text = bytes.text(header.data_offset);
  if (parse_descr(header.descr).kind != 'U') return text;
  return to_utf8(std::move(text), header.descr.starts_with('>') ? "UTF-32BE" : "UTF-32LE");
}

std::unique_ptr<Writer> make_npy_writer(Output& output) {
  return std::make_unique<NpyWriter>(output);
}

}  // namespace stela

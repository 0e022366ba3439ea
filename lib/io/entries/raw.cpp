#include "io/entries/raw.hpp"

#include <algorithm>

#include "io/entries/storage.hpp"

namespace stela {
namespace {

class RawStorage : public Storage {
 public:
  RawStorage(const Layout& stored, bool row_major, std::shared_ptr<Bytes> bytes, size_t offset,
             const Element& element)
      : Storage(stored, row_major), bytes_(std::move(bytes)), offset_(offset), element_(element) {}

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
    const size_t stride = stored().rows * element_.size;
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

}  // namespace

Reader raw_reader(std::string name, const RawArray& array, std::shared_ptr<Bytes> bytes,
                  size_t offset) {
  const Shape shape = array.shape.empty() ? Shape{1, 1} : array.shape;
  Layout stored = reshaped(array.element.layout(0, 0), shape);
  const bool row_major = !array.fortran_order && stored.rows > 1 && stored.cols > 1;
  if (row_major) std::swap(stored.rows, stored.cols);
  const Reader flat(
      std::move(name),
      std::make_shared<RawStorage>(stored, row_major, std::move(bytes), offset, array.element));
  return array.fortran_order ? from_fortran_order(flat, shape) : flat.shaped(shape);
}

}  // namespace stela

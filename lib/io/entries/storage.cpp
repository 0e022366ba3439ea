#include "io/entries/storage.hpp"

#include <cstring>
#include <utility>

#include "base/transpose.hpp"

namespace stela {
namespace {

class LoadedStorage : public Storage {
 public:
  LoadedStorage(const Layout& stored, bool row_major, std::function<Array()> load)
      : Storage(stored, row_major), load_(std::move(load)) {}

  bool prepare(bool /*whole_columns*/) override {
    if (!entries_) entries_ = load_();
    return true;
  }

  Array columns(size_t first, size_t count) override { return entries_.columns(first, count); }

 private:
  std::function<Array()> load_;
  Array entries_;
};

class DerivedStorage : public Storage {
 public:
  DerivedStorage(const Layout& layout, std::function<Array(size_t, size_t)> make)
      : Storage(layout), make_(std::move(make)) {}

  Array columns(size_t first, size_t count) override { return make_(first, count); }

 private:
  std::function<Array(size_t, size_t)> make_;
};

}  // namespace

void Storage::read(size_t top, size_t left, const Array& block) {
  const size_t skipped = reshaped(stored_, top, 1).bytes();
  const size_t run = block.layout().column_bytes();
  const size_t step = block_columns(stored_);
  for (size_t done = 0; done < block.cols(); done += step) {
    const Array whole = columns(left + done, std::min(step, block.cols() - done));
    for (size_t col = 0; col < whole.cols(); ++col) {
      std::memcpy(block.data() + (done + col) * run,
                  whole.data() + col * stored_.column_bytes() + skipped, run);
    }
  }
}

std::shared_ptr<Storage> loaded_storage(const Layout& stored, std::function<Array()> load) {
  return std::make_shared<LoadedStorage>(stored, /*row_major=*/false, std::move(load));
}

Reader row_major_reader(std::string name, const Array& rows) {
  // A single column lies in memory just as its transpose does.
  if (rows.rows() == 1) return {std::move(name), reshaped(rows, rows.cols(), 1)};
  return {std::move(name), std::make_shared<LoadedStorage>(rows.layout(), /*row_major=*/true,
                                                           [rows] { return rows; })};
}

std::shared_ptr<Storage> derived_storage(const Layout& layout,
                                         std::function<Array(size_t, size_t)> make) {
  return std::make_shared<DerivedStorage>(layout, std::move(make));
}

Reader from_fortran_order(const Reader& flat, const Shape& shape) {
  if (shape.size() <= 2) return flat.shaped(shape);
  const auto reorder = [flat, axes = Shape(shape.rbegin() + 1, shape.rend())](size_t first,
                                                                              size_t count) {
    return to_fortran_order(flat.unchecked().read(first, count), axes);
  };
  return Reader(flat.name(), derived_storage(flat.layout(), reorder)).shaped(shape);
}

Layout reshaped(const Layout& layout, const Shape& shape) {
  if (shape.size() < 2) return reshaped(layout, entry_count(shape), 1);
  return reshaped(layout, entry_count(leading_axes(shape)), shape.back());
}

Array reshaped(const Array& array, size_t rows, size_t cols) {
  return {reshaped(array.layout(), rows, cols),
          std::shared_ptr<std::byte>(std::make_shared<Array>(array), array.data())};
}

}  // namespace stela

#include "io/storage.hpp"

#include <cstring>
#include <utility>

namespace stela {
namespace {

class LoadedStorage : public Storage {
 public:
  LoadedStorage(const Arrangement& arrangement, std::function<Array()> load)
      : Storage(arrangement), load_(std::move(load)) {}

  bool prepare(bool /*whole_columns*/) override {
    if (!entries_) entries_ = load_();
    return true;
  }

  void read(size_t top, size_t left, const Array& block) override {
    copy_rows(entries_.columns(left, block.cols()), top, block);
  }

  Array loaded() const override { return entries_; }

 private:
  std::function<Array()> load_;
  Array entries_;
};

}  // namespace

void copy_rows(const Array& from, size_t top, const Array& into) {
  const size_t skipped = reshaped(into.layout(), top, 1).bytes();
  const size_t run = into.layout().column_bytes();
  const size_t stride = from.layout().column_bytes();
  for (size_t col = 0; col < into.cols(); ++col) {
    std::memcpy(into.data() + col * run, from.data() + col * stride + skipped, run);
  }
}

std::shared_ptr<Storage> loaded_storage(const Arrangement& arrangement,
                                        std::function<Array()> load) {
  return std::make_shared<LoadedStorage>(arrangement, std::move(load));
}

}  // namespace stela

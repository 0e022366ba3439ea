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
    const size_t skipped = reshaped(block.layout(), top, 1).bytes();
    const size_t run = block.layout().column_bytes();
    const size_t stride = entries_.layout().column_bytes();
    for (size_t col = 0; col < block.cols(); ++col) {
      std::memcpy(block.data() + col * run, entries_.data() + (left + col) * stride + skipped, run);
    }
  }

  Array loaded() const override { return entries_; }

 private:
  std::function<Array()> load_;
  Array entries_;
};

}  // namespace

std::shared_ptr<Storage> loaded_storage(const Arrangement& arrangement,
                                        std::function<Array()> load) {
  return std::make_shared<LoadedStorage>(arrangement, std::move(load));
}

}  // namespace stela

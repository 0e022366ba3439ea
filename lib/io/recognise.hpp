#pragma once

#include <memory>
#include <string_view>

#include "base/memory.hpp"
#include "io/format.hpp"
#include "io/stream/bytes.hpp"

namespace stela {

/// npy, npz, mat, png, or txt for any text, from the first bytes. Throws an Error for other binary
/// data.
Format recognise(Bytes& bytes);

/// All of a text file, without its byte-order mark.
class Text {
 public:
  explicit Text(Bytes& bytes);
  std::string_view view() const { return view_; }

 private:
  std::unique_ptr<std::byte, FreeMemory> storage_;
  std::string_view view_;
};

/// json, mtx or txt.
Format recognise_text(std::string_view text);

}  // namespace stela

#include "io/recognise.hpp"

#include <algorithm>
#include <array>

#include "base/threads.hpp"
#include "io/matlab/mat.hpp"
#include "io/numpy/npy_header.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

struct Foreign {
  std::string_view magic;
  std::string_view advice;
};

constexpr std::array kForeign{
    Foreign{"\x1f\x8b", "it is compressed with gzip; pipe it through zcat"},
    Foreign{"\x89HDF", "it is HDF5 but not a MATLAB file; save it as .npy, or with save -v7"},
    Foreign{"Octave-1-", "it is in Octave's own binary format; save it with save -v7"},
    Foreign{"\xd0\xcf\x11\xe0", "it is an Excel workbook; save the sheet as CSV"},
    Foreign{"\xff\xfe", "it is UTF-16 text; save it as UTF-8"},
    Foreign{"\xfe\xff", "it is UTF-16 text; save it as UTF-8"},
    Foreign{"\xff\xd8\xff", "it is a JPEG picture; save it as a greyscale PNG"},
    Foreign{"\x80", "it is a Python pickle, which is never opened; save it with numpy.save"},
};

}  // namespace

Format recognise(Bytes& bytes) {
  const std::string head = bytes.text(0, 128);
  if (head.starts_with(kNpyMagic)) return Format::npy;
  if (head.starts_with("PK\3\4") || head.starts_with("PK\5\6")) return Format::npz;
  if (head.starts_with("\x89PNG")) return Format::png;
  if (is_mat(head)) return Format::mat;
  for (const Foreign& foreign : kForeign) {
    if (head.starts_with(foreign.magic)) throw Error(std::string(foreign.advice));
  }
  if (std::any_of(head.begin(), head.end(), [](unsigned char c) { return c < '\t'; })) {
    throw Error("it is not .npy, .npz, .mat, PNG, MatrixMarket or text, or it is cut short");
  }
  return Format::txt;
}

Text::Text(Bytes& bytes) {
  require_memory(static_cast<double>(bytes.size()), "its text");
  storage_ = allocate(bytes.size());
  parallel_blocks(bytes.size(), 4 << 20, [&](size_t first, size_t count) {
    bytes.read(first, {storage_.get() + first, count});
  });
  view_ = {reinterpret_cast<const char*>(storage_.get()), bytes.size()};
  if (view_.starts_with("\ufeff")) view_.remove_prefix(3);
}

Format recognise_text(std::string_view text) {
  text = trimmed(text);
  const std::string head = lowercase(text.substr(0, 1024));
  if (head.find("%matrixmarket") != std::string::npos) return Format::mtx;
  if (head.find("\"stela-model\"") != std::string::npos) return Format::json;
  // A bracket may also open a title such as "[run 3]".
  const bool list = text.starts_with('[') && (text.ends_with(']') || text.starts_with("[["));
  return text.starts_with('{') || list ? Format::json : Format::txt;
}

}  // namespace stela

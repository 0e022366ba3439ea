#pragma once

#include <clocale>
#include <exception>
#include <memory>
#include <string>
#include <vector>

#include "io/stream/bytes.hpp"
#include "io/stream/output.hpp"

struct archive;

namespace stela {

struct ZipEntry {
  std::string name;
  /// Unpacked as it is read. Its checksum is verified when a read reaches its end.
  std::shared_ptr<Bytes> bytes;
};

/// The files in a zip archive.
std::vector<ZipEntry> list_zip(const std::shared_ptr<Bytes>& zip);

/// Streams an uncompressed zip archive, whose bytes depend only on its entries.
class ZipWriter {
 public:
  explicit ZipWriter(Output& output);
  /// Freeing completes the archive, which must not make a failed run's output look like a result.
  ~ZipWriter() {
    abandoned_ = true;
    archive_.reset();
  }

  void begin(const std::string& name, size_t size);
  void write(std::span<const std::byte> bytes);
  void write(std::string_view text) { write(std::as_bytes(std::span(text))); }
  /// Ends the archive. The caller commits the output.
  void finish();

 private:
  void check(bool succeeded) const;

  Output& output_;
  std::exception_ptr failure_;  ///< an exception cannot pass through libarchive
  bool abandoned_ = false;
  std::unique_ptr<archive, int (*)(archive*)> archive_;
};

/// While it lives, libarchive takes this thread's entry names as UTF-8, whatever the locale.
class Utf8Names {
 public:
  Utf8Names();
  Utf8Names(const Utf8Names&) = delete;
  Utf8Names& operator=(const Utf8Names&) = delete;
  ~Utf8Names();

 private:
  locale_t previous_;
};

}  // namespace stela

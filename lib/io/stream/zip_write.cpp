#include <archive.h>
#include <archive_entry.h>

#include <format>

#include "io/stream/zip.hpp"

namespace stela {

Utf8Names::Utf8Names() {
  static const locale_t utf8 = newlocale(LC_CTYPE_MASK, "C.UTF-8", nullptr);
  previous_ = uselocale(utf8);
}

Utf8Names::~Utf8Names() { uselocale(previous_); }

ZipWriter::ZipWriter(Output& output)
    : output_(output), archive_(archive_write_new(), archive_write_free) {
  const auto send = [](archive* /*zip*/, void* client, const void* data,
                       size_t size) -> la_ssize_t {
    auto& self = *static_cast<ZipWriter*>(client);
    try {
      if (!self.abandoned_) self.output_.write({static_cast<const std::byte*>(data), size});
      return static_cast<la_ssize_t>(size);
    } catch (...) {
      self.failure_ = std::current_exception();
      return -1;
    }
  };
  archive_write_set_format_zip(archive_.get());
  archive_write_zip_set_compression_store(archive_.get());
  archive_write_set_bytes_per_block(archive_.get(), 0);  // no buffer, so no copy and no padding
  check(archive_write_open(archive_.get(), this, nullptr, send, nullptr) == ARCHIVE_OK);
}

void ZipWriter::check(bool succeeded) const {
  if (failure_) std::rethrow_exception(failure_);
  if (succeeded) return;
  const char* cause = archive_error_string(archive_.get());
  throw Error(std::format("cannot write {}: {}", output_.name(), cause ? cause : "zip error"));
}

void ZipWriter::begin(const std::string& name, size_t size) {
  output_.reserve(size);
  const Utf8Names utf8;
  const std::unique_ptr<archive_entry, void (*)(archive_entry*)> entry(archive_entry_new(),
                                                                       archive_entry_free);
  archive_entry_set_pathname(entry.get(), name.c_str());
  archive_entry_set_mode(entry.get(), AE_IFREG | 0644);
  archive_entry_set_size(entry.get(), static_cast<la_int64_t>(size));
  check(archive_write_header(archive_.get(), entry.get()) == ARCHIVE_OK);
}

void ZipWriter::write(std::span<const std::byte> bytes) {
  // Pieces that are still in the cache for the checksum, and that fit in a pipe's buffer.
  constexpr size_t piece = 256 << 10;
  for (size_t done = 0; done < bytes.size(); done += piece) {
    const size_t count = std::min(piece, bytes.size() - done);
    check(archive_write_data(archive_.get(), &bytes[done], count) ==
          static_cast<la_ssize_t>(count));
  }
}

void ZipWriter::finish() { check(archive_write_close(archive_.get()) == ARCHIVE_OK); }

}  // namespace stela

#include <archive.h>
#include <archive_entry.h>

#include <algorithm>
#include <cerrno>
#include <cstdio>
#include <cstring>
#include <format>
#include <mutex>
#include <optional>

#include "base/memory.hpp"
#include "io/stream/spool.hpp"
#include "io/stream/zip.hpp"
#include "io/strings.hpp"

namespace stela {
namespace {

/// One pass of libarchive through an archive: it only moves forward.
class Cursor {
 public:
  explicit Cursor(std::shared_ptr<Bytes> zip) : zip_(std::move(zip)) {
    // Only the central directory has the sizes of entries that were written to a pipe.
    archive_read_support_format_zip_seekable(archive_.get());
    archive_read_set_read_callback(archive_.get(), on_read);
    archive_read_set_seek_callback(archive_.get(), on_seek);
    archive_read_set_skip_callback(archive_.get(), on_skip);
    archive_read_set_callback_data(archive_.get(), this);
    if (archive_read_open1(archive_.get()) != ARCHIVE_OK) {
      throw Error("the .npz archive has no directory at its end; the data is cut short");
    }
  }

  size_t entries_seen() const { return entries_seen_; }
  size_t position() const { return position_; }

  /// Null after the last entry.
  archive_entry* next() {
    const Utf8Names utf8;
    archive_entry* entry = nullptr;
    const int status = archive_read_next_header(archive_.get(), &entry);
    if (status == ARCHIVE_EOF) return nullptr;
    if (status != ARCHIVE_OK || archive_entry_pathname(entry) == nullptr) fail();
    ++entries_seen_;
    position_ = 0;
    size_ = static_cast<size_t>(archive_entry_size(entry));
    return entry;
  }

  /// Where in the archive the entry just reached lies, if it is not compressed.
  std::optional<size_t> stored_at() const {
    if (std::strstr(archive_format_name(archive_.get()), "uncompressed") == nullptr) return {};
    return archive_filter_bytes(archive_.get(), 0);
  }

  void read(std::span<std::byte> into) {
    const la_ssize_t got = archive_read_data(archive_.get(), into.data(), into.size());
    if (got != static_cast<la_ssize_t>(into.size())) fail();
    position_ += into.size();
    // libarchive compares the checksum on reading past the end.
    std::byte beyond{};
    if (position_ == size_ && archive_read_data(archive_.get(), &beyond, 1) != 0) fail();
  }

  void skip_to(size_t offset) {
    std::vector<std::byte> skipped(std::min(offset - position_, kBuffer));
    while (position_ < offset) read({skipped.data(), std::min(skipped.size(), offset - position_)});
  }

 private:
  static constexpr size_t kBuffer = 128 << 10;
  static constexpr size_t kFirstRead = 512;  ///< after a seek, often only a header is wanted

  [[noreturn]] void fail() const {
    const char* cause = archive_error_string(archive_.get());
    throw Error(std::format("the .npz archive is damaged ({})",
                            printable(trimmed(cause ? cause : "an entry has the wrong size"))));
  }

  static la_ssize_t on_read(archive* zip, void* client, const void** data) {
    auto& self = *static_cast<Cursor*>(client);
    const size_t count = std::min(self.stride_, self.zip_->size() - self.offset_);
    self.stride_ = std::min(2 * self.stride_, kBuffer);
    try {
      self.zip_->read(self.offset_, {self.buffer_.get(), count});
    } catch (const Error& error) {
      archive_set_error(zip, EIO, "%s", error.what());
      return -1;
    }
    self.offset_ += count;
    *data = self.buffer_.get();
    return static_cast<la_ssize_t>(count);
  }

  static la_int64_t on_seek(archive* /*zip*/, void* client, la_int64_t offset, int whence) {
    auto& self = *static_cast<Cursor*>(client);
    const size_t end = self.zip_->size();
    const size_t origin = whence == SEEK_SET ? 0 : whence == SEEK_CUR ? self.offset_ : end;
    self.offset_ = std::min(origin + static_cast<size_t>(offset), end);
    self.stride_ = kFirstRead;
    return static_cast<la_int64_t>(self.offset_);
  }

  static la_int64_t on_skip(archive* zip, void* client, la_int64_t count) {
    const auto before = static_cast<la_int64_t>(static_cast<Cursor*>(client)->offset_);
    return on_seek(zip, client, count, SEEK_CUR) - before;
  }

  std::shared_ptr<Bytes> zip_;
  size_t offset_ = 0;  ///< in the archive
  size_t stride_ = kFirstRead;
  std::unique_ptr<std::byte, FreeMemory> buffer_ = allocate(kBuffer);
  std::unique_ptr<archive, int (*)(archive*)> archive_{archive_read_new(), archive_read_free};
  size_t entries_seen_ = 0;
  size_t position_ = 0;  ///< in the entry
  size_t size_ = 0;
};

/// An open archive. It keeps the cursors that have finished an entry, so that reading its entries
/// in turn is one pass.
class Archive {
 public:
  explicit Archive(std::shared_ptr<Bytes> bytes) : bytes_(std::move(bytes)) {}

  Bytes& bytes() const { return *bytes_; }

  /// At the start of the entry with that number, from 1.
  std::unique_ptr<Cursor> cursor_at(size_t ordinal) {
    std::unique_ptr<Cursor> cursor = take_idle(ordinal);
    if (!cursor) cursor = std::make_unique<Cursor>(bytes_);
    while (cursor->entries_seen() < ordinal) {
      if (cursor->next() == nullptr) throw Error("the file changed while it was being read");
    }
    return cursor;
  }

  void keep(std::unique_ptr<Cursor> cursor) {
    const std::lock_guard lock(mutex_);
    if (!idle_ || idle_->entries_seen() < cursor->entries_seen()) idle_ = std::move(cursor);
  }

 private:
  std::unique_ptr<Cursor> take_idle(size_t ordinal) {
    const std::lock_guard lock(mutex_);
    return idle_ && idle_->entries_seen() < ordinal ? std::move(idle_) : nullptr;
  }

  std::shared_ptr<Bytes> bytes_;
  std::mutex mutex_;
  std::unique_ptr<Cursor> idle_;
};

class EntryBytes : public Bytes {
 public:
  /// The entry that `listing` has just reached.
  EntryBytes(std::shared_ptr<Archive> zip, Cursor& listing, size_t size)
      : Bytes(size),
        zip_(std::move(zip)),
        ordinal_(listing.entries_seen()),
        stored_at_(listing.stored_at()),
        head_(std::min(size, kHead)) {
    if (stored_at_ && size > zip_->bytes().size())
      throw Error("an entry is larger than its archive");
    listing.read(head_);
  }

  bool sequential() const override { return !verified_ && !unpacked_ && size() > kHead; }

  void allow_random_access() override {
    if (!sequential()) return;
    if (std::byte last{}; stored_at_) return read(size() - 1, {&last, 1});
    auto unpacked = std::make_unique<Spool>();
    for_each_block([&](auto block) { unpacked->append(block); }, "unpacking it");
    unpacked_ = std::move(unpacked);
  }

 private:
  /// Enough for an .npy header, so that listing an archive is one pass.
  static constexpr size_t kHead = 4096;

  void fetch(size_t offset, std::span<std::byte> into) override {
    if (stored_at_ && verified_) return zip_->bytes().read(*stored_at_ + offset, into);
    if (unpacked_) return unpacked_->read(offset, into);
    if (offset + into.size() <= head_.size()) {
      std::copy_n(&head_[offset], into.size(), into.data());
      return;
    }
    if (!cursor_ || cursor_->position() > offset) {
      // Refusing what could never be held stops a zip bomb from filling the disk instead.
      if (!stored_at_) require_memory(static_cast<double>(size()), "once unpacked, it");
      cursor_ = zip_->cursor_at(ordinal_);
    }
    cursor_->skip_to(offset);
    cursor_->read(into);
    if (cursor_->position() < size()) return;
    zip_->keep(std::move(cursor_));
    verified_ = stored_at_.has_value();
  }

  std::shared_ptr<Archive> zip_;
  size_t ordinal_;
  std::optional<size_t> stored_at_;
  std::vector<std::byte> head_;
  std::unique_ptr<Cursor> cursor_;
  bool verified_ = false;  ///< it is stored, and its checksum was right: it is now read in place
  std::unique_ptr<Spool> unpacked_;
};

}  // namespace

std::vector<ZipEntry> list_zip(const std::shared_ptr<Bytes>& zip) {
  std::vector<ZipEntry> entries;
  const auto shared = std::make_shared<Archive>(zip);
  Cursor listing(zip);
  while (archive_entry* entry = listing.next()) {
    if (archive_entry_filetype(entry) != AE_IFREG) continue;
    const auto size = static_cast<size_t>(archive_entry_size(entry));
    entries.push_back(
        {archive_entry_pathname(entry), std::make_shared<EntryBytes>(shared, listing, size)});
  }
  return entries;
}

}  // namespace stela

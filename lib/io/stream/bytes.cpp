#include "io/stream/bytes.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstring>
#include <vector>

#include "base/memory.hpp"
#include "io/stream/temporary.hpp"

namespace stela {
namespace {

/// allocate() rounds this up to whole huge pages with nothing to spare.
constexpr size_t kChunk = (size_t{16} << 20) - kAlignment;
using Chunk = std::shared_ptr<std::byte>;

class FileBytes : public Bytes {
 public:
  FileBytes(Descriptor file, size_t size) : Bytes(size), file_(std::move(file)) {}

  std::string path() const override {
    struct stat status{};
    return fstat(file_.number(), &status) == 0 && status.st_nlink > 0 ? file_.path() : "";
  }

 private:
  void fetch(size_t offset, std::span<std::byte> into) override {
    for (size_t done = 0; done < into.size();) {
      const ssize_t got =
          pread(file_.number(), &into[done], into.size() - done, static_cast<off_t>(offset + done));
      if (got == 0) throw Error("the file shrank while it was being read");
      if (got < 0 && errno != EINTR) throw_system_error("read", "it");
      if (got > 0) done += static_cast<size_t>(got);
    }
  }

  Descriptor file_;
};

/// Chunks of kChunk bytes, so that a pipe of unknown length is never moved as it grows.
class MemoryBytes : public Bytes {
 public:
  MemoryBytes(std::vector<Chunk> chunks, size_t size) : Bytes(size), chunks_(std::move(chunks)) {}

 private:
  void fetch(size_t offset, std::span<std::byte> into) override {
    while (!into.empty()) {
      const size_t count = std::min(into.size(), kChunk - offset % kChunk);
      std::memcpy(into.data(), chunks_[offset / kChunk].get() + offset % kChunk, count);
      into = into.subspan(count);
      offset += count;
    }
  }

  std::vector<Chunk> chunks_;
};

class BorrowedBytes : public Bytes {
 public:
  explicit BorrowedBytes(std::string_view bytes) : Bytes(bytes.size()), bytes_(bytes) {}

 private:
  void fetch(size_t offset, std::span<std::byte> into) override {
    std::memcpy(into.data(), bytes_.data() + offset, into.size());
  }

  std::string_view bytes_;
};

/// Reads until the chunk is full or the pipe ends, and returns how much that was.
size_t fill(const Descriptor& pipe, const Chunk& chunk) {
  size_t done = 0;
  while (done < kChunk) {
    const ssize_t got = read(pipe.number(), chunk.get() + done, kChunk - done);
    if (got == 0) break;
    if (got < 0 && errno != EINTR) throw_system_error("read", "it");
    if (got > 0) done += static_cast<size_t>(got);
  }
  return done;
}

std::shared_ptr<Bytes> spill_pipe(const Descriptor& pipe, const Chunk& first) {
  Descriptor file = TemporaryName().create_private();
  size_t size = 0;
  for (size_t count = kChunk; count > 0; count = fill(pipe, first)) {
    file.write({first.get(), count}, "a copy of it to TMPDIR");
    size += count;
  }
  return std::make_shared<FileBytes>(std::move(file), size);
}

std::shared_ptr<Bytes> read_pipe(const Descriptor& pipe, const std::function<bool(Bytes&)>& spill) {
  pipe.widen_pipe();
  std::vector<Chunk> chunks{allocate(kChunk)};
  size_t size = fill(pipe, chunks.back());
  if (MemoryBytes head(chunks, size); size == kChunk && spill(head)) {
    return spill_pipe(pipe, chunks.back());
  }
  while (size == chunks.size() * kChunk) {
    require_memory(4.0 * kChunk, "the rest of the pipe");
    size += fill(pipe, chunks.emplace_back(allocate(kChunk)));
  }
  return std::make_shared<MemoryBytes>(std::move(chunks), size);
}

}  // namespace

void Bytes::read(size_t offset, std::span<std::byte> into) {
  if (offset > size_ || into.size() > size_ - offset) throw Error("the data is cut short");
  if (!into.empty()) fetch(offset, into);
}

std::string Bytes::text(size_t offset, size_t count) {
  offset = std::min(offset, size_);
  count = std::min(count, size_ - offset);
  require_memory(static_cast<double>(count), "its text");
  std::string result(count, '\0');
  read(offset, std::as_writable_bytes(std::span(result)));
  return result;
}

void Bytes::for_each_block(const std::function<void(std::span<const std::byte>)>& consume,
                           const std::string& name) {
  std::vector<std::byte> buffer(std::min<size_t>(size_, 256 << 10));
  for (size_t offset = 0; offset < size_; offset += buffer.size()) {
    const std::span block(buffer.data(), std::min(buffer.size(), size_ - offset));
    naming(name, [&] { read(offset, block); });
    consume(block);
  }
}

std::shared_ptr<Bytes> borrow_bytes(std::string_view bytes) {
  return std::make_shared<BorrowedBytes>(bytes);
}

std::shared_ptr<Bytes> load_bytes(Bytes& bytes) {
  require_memory(static_cast<double>(bytes.size()), "a copy of it");
  std::vector<Chunk> chunks;
  for (size_t offset = 0; offset < bytes.size(); offset += kChunk) {
    const size_t count = std::min(kChunk, bytes.size() - offset);
    bytes.read(offset, {chunks.emplace_back(allocate(count)).get(), count});
  }
  return std::make_shared<MemoryBytes>(std::move(chunks), bytes.size());
}

std::shared_ptr<Bytes> open_bytes(const std::string& path,
                                  const std::function<bool(Bytes&)>& spill) {
  const std::string name = display_name(path);
  Descriptor file(path == "-" ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0)
                              : open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status{};
  if (!file || fstat(file.number(), &status) != 0) throw_system_error("open", name);
  if (isatty(file.number()) != 0) {
    throw UsageError(name + " is a terminal; name an input file, or pipe one in");
  }
  if (S_ISREG(status.st_mode) && lseek(file.number(), 0, SEEK_CUR) == 0) {
    return std::make_shared<FileBytes>(std::move(file), static_cast<size_t>(status.st_size));
  }
  return naming(name, [&] { return read_pipe(file, spill); });
}

std::string display_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace stela

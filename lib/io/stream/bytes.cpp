#include "io/stream/bytes.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

#include <algorithm>
#include <cstring>
#include <vector>

#include "base/memory.hpp"
#include "io/stream/spool.hpp"

namespace stela {
namespace {

class FileBytes : public Bytes {
 public:
  FileBytes(Descriptor file, size_t size) : Bytes(size), file_(std::move(file)) {}

  std::string path() const override {
    struct stat status{};
    return fstat(file_.number(), &status) == 0 && status.st_nlink > 0 ? file_.path() : "";
  }

 private:
  void fetch(size_t offset, std::span<std::byte> into) override { file_.read_at(offset, into); }

  Descriptor file_;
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
                           const std::string& name, size_t offset, size_t count) {
  const size_t end = offset + std::min(count, size_ - offset);
  std::vector<std::byte> buffer(std::min<size_t>(end - offset, 256 << 10));
  for (; offset < end; offset += buffer.size()) {
    const std::span block(buffer.data(), std::min(buffer.size(), end - offset));
    naming(name, [&] { read(offset, block); });
    consume(block);
  }
}

std::shared_ptr<Bytes> borrow_bytes(std::string_view bytes) {
  return std::make_shared<BorrowedBytes>(bytes);
}

std::shared_ptr<Bytes> open_bytes(const std::string& path) {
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
  const auto spool = std::make_shared<Spool>();
  naming(name, [&] { spool->drain(file); });
  return spool;
}

std::string display_name(const std::string& path) { return path == "-" ? "standard input" : path; }

}  // namespace stela

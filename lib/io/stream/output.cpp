#include "io/stream/output.hpp"

#include <fcntl.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

#include <cerrno>
#include <cstdio>
#include <filesystem>
#include <format>

#include "base/error.hpp"
#include "io/input.hpp"

namespace stela {
namespace {

namespace fs = std::filesystem;

std::string folder_of(const fs::path& path) {
  return path.has_parent_path() ? path.parent_path() : ".";
}

/// Whether `path` is where /dev/stdout and its like lead: a descriptor, not a file to replace.
bool is_own_descriptor(const fs::path& path) {
  std::error_code ignored;
  return fs::equivalent(folder_of(path), "/proc/self/fd", ignored) && fs::is_symlink(path, ignored);
}

/// What `path` leads to, which need not exist.
fs::path follow_links(fs::path path) {
  for (std::error_code ignored; fs::is_symlink(path, ignored) && !is_own_descriptor(path);) {
    path = path.parent_path() / fs::read_symlink(path);
  }
  return path;
}

bool is_input(const struct stat& output, const std::string& argument) {
  const std::string path = input_path(argument);
  struct stat input{};
  const int failed = path == "-" ? fstat(STDIN_FILENO, &input) : stat(path.c_str(), &input);
  return failed == 0 && input.st_dev == output.st_dev && input.st_ino == output.st_ino;
}

void sync(const Descriptor& file, std::string_view name) {
  if (fdatasync(file.number()) != 0 && errno != EINVAL) throw_system_error("write", name);
}

}  // namespace

Output::Output(const std::string& path, const std::vector<std::string>& inputs) {
  const bool standard = path.empty() || path == "-";
  name_ = standard ? "standard output" : path;
  struct stat status{};
  const bool exists = (standard ? fstat(STDOUT_FILENO, &status) : stat(path.c_str(), &status)) == 0;
  if (!exists && errno != ENOENT) throw_system_error("write", name_);
  const bool regular = exists && S_ISREG(status.st_mode);
  for (const std::string& input : inputs) {
    if (regular && is_input(status, input)) {
      throw Error(std::format("{} is also an input; write the result to another file", name_));
    }
  }

  const fs::path target = standard ? "" : follow_links(path);
  const bool inherited = standard || is_own_descriptor(target);
  if (inherited || (exists && !regular)) {
    file_ = Descriptor(inherited ? fcntl(standard ? STDOUT_FILENO : std::stoi(target.filename()),
                                         F_DUPFD_CLOEXEC, 0)
                                 : open(path.c_str(), O_WRONLY | O_CLOEXEC));
    if (!file_) throw_system_error("write", name_);
    file_.widen_pipe();
    return;
  }
  target_ = target;
  if (exists && access(target_.c_str(), W_OK) != 0) throw_system_error("write", name_);
  replacing_ = exists;
  // A container may mount a file in a folder that cannot be written.
  beside_ = open_temporary(folder_of(target_));
  const bool closed_folder = !beside_ && exists && (errno == EACCES || errno == EROFS);
  if (!beside_ && !(closed_folder && open_temporary(scratch_folder())))
    throw_system_error("write", name_);
  if (exists) fchmod(file_.number(), status.st_mode & 0777);
}

bool Output::open_temporary(const std::string& folder) {
  temporary_.reset();
  file_ = Descriptor(open(folder.c_str(), O_TMPFILE | O_RDWR | O_CLOEXEC, 0666));
  if (file_ && access(file_.path().c_str(), F_OK) == 0) return true;
  // NFS and some other file systems have no nameless files.
  file_ = temporary_.emplace(folder).create(0666);
  return static_cast<bool>(file_);
}

bool Output::is_terminal() const { return isatty(file_.number()) != 0; }

void Output::require_binary() const {
  if (is_terminal()) {
    throw UsageError("the result is binary and the output is a terminal; add -o FILE or a pipe");
  }
}

void Output::reserve(size_t bytes) {
  struct statvfs disk{};
  if (target_.empty() || fstatvfs(file_.number(), &disk) != 0 || disk.f_blocks == 0) return;
  const double room = static_cast<double>(disk.f_bfree) * static_cast<double>(disk.f_frsize);
  if (const auto needed = static_cast<double>(bytes); needed > room) {
    throw Error(std::format("cannot write {}: it needs {:.3g} GB but its disk has {:.3g} GB free",
                            name_, needed / 1e9, room / 1e9));
  }
  // If this fails, either the file system cannot do it or a write will fail too.
  fallocate(file_.number(), FALLOC_FL_KEEP_SIZE, lseek(file_.number(), 0, SEEK_CUR),
            static_cast<off_t>(bytes));
}

void Output::write(std::span<const std::byte> bytes) {
  if (!replacing_) return file_.write(bytes, name_);
  // The disk works while we do, so that commit() has little left to wait for.
  constexpr size_t stretch = 4 << 20;
  for (size_t done = 0; done < bytes.size(); done += stretch) {
    const std::span part = bytes.subspan(done, std::min(stretch, bytes.size() - done));
    file_.write(part, name_);
    written_ += part.size();
    if (written_ - flushed_ < stretch) continue;
    const size_t end = written_ / stretch * stretch;  // a page that is half full is written again
    sync_file_range(file_.number(), static_cast<off_t>(flushed_),
                    static_cast<off_t>(end - flushed_), SYNC_FILE_RANGE_WRITE);
    flushed_ = end;
  }
}

bool Output::rename_over_target() {
  if (!temporary_) {
    const std::string& path = temporary_.emplace(folder_of(target_)).path();
    if (linkat(AT_FDCWD, file_.path().c_str(), AT_FDCWD, path.c_str(), AT_SYMLINK_FOLLOW) != 0) {
      throw_system_error("write", name_);
    }
  }
  if (std::rename(temporary_->path().c_str(), target_.c_str()) == 0) return true;
  if (errno != EBUSY) throw_system_error("write", name_);
  return false;
}

void Output::copy_over_target() const {
  const Descriptor target(open(target_.c_str(), O_WRONLY | O_CLOEXEC));
  const auto size = static_cast<off_t>(written_);
  if (!target || (size > 0 && fallocate(target.number(), FALLOC_FL_KEEP_SIZE, 0, size) != 0 &&
                  errno != EOPNOTSUPP)) {
    throw_system_error("write", name_);
  }
  std::vector<std::byte> buffer(1 << 20);
  for (size_t done = 0; done < written_; done += buffer.size()) {
    const std::span block(buffer.data(), std::min(buffer.size(), written_ - done));
    file_.read_at(done, block);
    target.write(block, name_);
  }
  if (ftruncate(target.number(), size) != 0) throw_system_error("write", name_);
  sync(target, name_);
}

void Output::commit() {
  if (!file_) return;
  // Else a power cut just after the rename could leave neither the older file nor this one.
  if (replacing_) sync(file_, name_);
  // A network file system reports a full disk only when a descriptor is closed.
  if (close(dup(file_.number())) != 0) throw_system_error("write", name_);
  if (!target_.empty() && !(beside_ && rename_over_target())) copy_over_target();
  temporary_.reset();
  file_ = Descriptor();
}

}  // namespace stela

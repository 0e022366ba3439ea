#pragma once

#include <memory>
#include <string>
#include <vector>

#include "io/input.hpp"
#include "io/storage.hpp"
#include "io/stream/output.hpp"

namespace stela {

/// Writes matrices one after another: any number to a bundle (.npz, .mat), and exactly one, whose
/// name is ignored, to the other formats. Only .npy and .npz are streamed; the other formats hold
/// a matrix in memory until its last column arrives.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Starts a matrix, whose columns then arrive in order through append(). With `one_dimensional`,
  /// NumPy sees a single column as a 1-D array.
  void begin(const std::string& name, const Layout& layout, bool one_dimensional);
  /// The same, but the columns that arrive become the rows of the matrix in the file.
  void begin_transposed(const std::string& name, const Layout& layout);
  /// The next columns, with the rows and type that begin() announced.
  void append(const Array& columns);
  /// The same, copied block by block.
  void append(const Reader& columns);
  /// Passes on an array of an input unchanged. False if this format cannot hold it, as with a
  /// MATLAB struct.
  virtual bool pass_on(const Member& member);
  /// Records the stages if this is a bundle, and commits the output.
  virtual void finish(const std::vector<Record>& stages) = 0;

  void write(const std::string& name, const Array& matrix);
  void write(const std::string& name, const Reader& matrix);

 protected:
  /// Throws unless every column that begin() announced has arrived.
  void require_complete() const;

 private:
  virtual void start(const std::string& name, const Arrangement& stored) = 0;
  virtual void put(const Array& columns) = 0;

  Layout awaited_;
};

/// For formats that need a matrix whole.
class WholeWriter : public Writer {
 protected:
  void start(const std::string& name, const Arrangement& stored) override;

 private:
  virtual void put_whole(const std::string& name, const Array& matrix) = 0;
  void put(const Array& columns) override;
  void hand_over();

  std::string name_;
  Array matrix_;
  size_t filled_ = 0;
  bool transposed_ = false;
};

/// `output` must outlive the writer. Refuses to send binary to a terminal, so make the writer
/// before the long work; it writes nothing until the first matrix.
std::unique_ptr<Writer> make_writer(Output& output, Format format);

}  // namespace stela

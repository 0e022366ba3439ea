#pragma once

#include <memory>
#include <set>
#include <string>
#include <vector>

#include "io/entries/raw.hpp"
#include "io/input.hpp"
#include "io/stream/output.hpp"

namespace stela {

/// Writes matrices one after another: any number to a bundle (.npz, .mat), and exactly one, whose
/// name is ignored, to the other formats. Only .npy and .npz are streamed; the other formats hold
/// a matrix in memory until its last column arrives.
class Writer {
 public:
  virtual ~Writer() = default;

  /// Starts a matrix, whose columns then arrive in order through append(). Each is a signal in C
  /// order. `shape` is the signal's, then the number of columns, which a single one may leave out.
  /// With `batch_first` the file has that axis first: the rows of a matrix are the signals.
  void begin(const std::string& name, const Layout& layout, Shape shape, bool batch_first = false);
  /// The next columns, with the rows and type that begin() announced.
  void append(const Array& columns);
  /// The same, copied block by block.
  void append(const Reader& columns);

  void write(const std::string& name, const Array& matrix);
  /// A sparse matrix or an operator stays one if the format can hold it. An .npz has a sparse
  /// matrix without a name as scipy.sparse.save_npz does.
  void write(const std::string& name, const Reader& matrix);
  /// Passes on an array of an input unchanged. False if this format cannot hold it, as with a
  /// MATLAB struct.
  virtual bool pass_on(const Member& member);
  /// An array of bytes, integers or text in a bundle.
  virtual void write_raw(const std::string& name, const RawArray& array, const void* entries);
  /// Puts a name before each row of a text table. Other formats have no place for them.
  virtual void name_rows(const std::vector<std::string>& /*names*/) {}

  /// Records the stages if this is a bundle, and commits the output.
  void finish(const std::vector<Record>& stages);

 protected:
  Writer(Output& output, Format format) : output_(output), format_(format) {}

  Output& output() const { return output_; }
  Format format() const { return format_; }
  /// Comes before each array. Throws if the last one is unfinished, or the name is taken.
  void announce(const std::string& name);

 private:
  virtual void start(const std::string& name, const RawArray& array) = 0;
  /// The next entries, in the file's order.
  virtual void put(const Array& entries) = 0;
  /// False if the format would have it dense.
  virtual bool put_sparse(const std::string& /*name*/, const SparseMatrix& /*matrix*/) {
    return false;
  }
  virtual void end(const std::vector<Record>& /*stages*/) {}

  Output& output_;
  Format format_;
  std::set<std::string> names_;
  Layout awaited_;
  Shape reordered_;  ///< the axes of a signal, if the file has it in Fortran order
};

/// For formats that need an array whole.
class WholeWriter : public Writer {
 protected:
  using Writer::Writer;
  void start(const std::string& name, const RawArray& array) override;

 private:
  /// `matrix` has the entries in Fortran order, and a column for each index of the last axis.
  virtual void put_whole(const std::string& name, const Array& matrix, const Shape& shape) = 0;
  void put(const Array& entries) override;
  void hand_over();

  std::string name_;
  RawArray array_;
  Array entries_;
  size_t filled_ = 0;  ///< in bytes
};

/// `output` must outlive the writer. Refuses to send binary to a terminal, so make the writer
/// before the long work; it writes nothing until the first matrix.
std::unique_ptr<Writer> make_writer(Output& output, Format format);

}  // namespace stela

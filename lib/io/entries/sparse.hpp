#pragma once

#include <complex>
#include <functional>

#include "base/sparse_matrix.hpp"
#include "io/entries/storage.hpp"

namespace stela {

/// Takes the row and the column of an entry, from 0, and its value.
using AddEntry = std::function<void(size_t, size_t, std::complex<double>)>;

/// The matrix whose entries `list` gives, in any order; it is called twice. Repeated entries add
/// up, as in SciPy and MATLAB. Throws an Error if one lies outside.
SparseMatrix compress(const Layout& layout, const std::function<void(const AddEntry&)>& list);
/// From a list of the entries of one column or row after another: csc or csr.
SparseMatrix from_compressed(const Layout& layout, bool by_column, const Reader& data,
                             const Reader& indices, const Reader& indptr);

/// Makes compressed columns from a file keep the promises of SparseMatrix, or throws an Error.
void put_in_order(SparseMatrix& matrix);
SparseMatrix transpose(const SparseMatrix& matrix);

/// Throws an Error unless the arrays that a file has for a sparse matrix fit each other.
void require_sound(bool sound);
/// All of such an array in C order, as one column of float64 or complex128.
Array numbers_of(const Reader& part, bool complex);
/// Entry `index` of float64 or complex128 numbers.
std::complex<double> entry_at(const Array& values, size_t index);
/// An index or a size that a file holds as a number. Throws an Error if it cannot be one.
size_t to_index(double number);

/// Calls `load` once, when an entry is first needed. Its columns are dense copies.
class SparseStorage : public Storage {
 public:
  SparseStorage(const Layout& layout, std::function<SparseMatrix()> load)
      : Storage(layout), load_(std::move(load)) {}
  explicit SparseStorage(SparseMatrix matrix)
      : Storage(matrix.layout), matrix_(std::make_shared<SparseMatrix>(std::move(matrix))) {}

  const std::shared_ptr<const SparseMatrix>& matrix();
  Array columns(size_t first, size_t count) override;

 private:
  std::function<SparseMatrix()> load_;
  std::shared_ptr<const SparseMatrix> matrix_;
};

}  // namespace stela

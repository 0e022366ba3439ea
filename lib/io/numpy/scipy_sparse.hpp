#pragma once

#include "io/writer.hpp"

// Sparse matrices as scipy.sparse.save_npz stores them, alone or under a prefix.
namespace stela {

/// Replaces the arrays of each with one member.
void gather_sparse_matrices(Input& input);

/// In compressed columns. Without a name, scipy.sparse.load_npz reads it.
void write_scipy_sparse(Writer& npz, const std::string& name, const SparseMatrix& matrix);

}  // namespace stela

#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "io/input.hpp"

// Finding signals in files, and checking that they fit before any is read.
namespace stela {

/// Throws a UsageError if more than one of a job's arguments is "-".
void require_one_stdin(const std::vector<std::string>& arguments);

/// Whether a container was written by a tool, or holds several of A, b, x and x_hat.
bool is_bundle(const Input& input);

/// The array called `member` of a bundle, or the matrix of a plain file.
Reader matrix_of(const Input& input, std::string_view member);

/// The entries that each signal must have, and the matrix that says so.
struct SignalLength {
  size_t entries = 0;
  std::string reason;  ///< "the dictionary A.npy is 250×500"
};
SignalLength measurement_length(const Reader& dictionary);
SignalLength signal_length(const Reader& dictionary);

/// matrix_of() with a signal in each column. `in_rows` transposes a plain file, never a bundle; a
/// lone row is one signal. Throws an Error that names both shapes if `length` is not met.
Reader signals_of(const Input& input, std::string_view member, bool in_rows,
                  const std::optional<SignalLength>& length);

/// Throws an Error unless both hold as many signals, or one of them is absent.
void require_same_count(const Reader& one, const Reader& other);

/// Columns of `signals`, made complex if asked; absent if the reader is.
Array read_signals(const Reader& signals, size_t first, size_t count, bool complex);

/// Throws an Error if a computed array holds NaN or infinity. `what` is a plural.
void require_in_range(const Array& computed, std::string_view what);

}  // namespace stela

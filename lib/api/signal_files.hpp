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

/// Reads "100" or "64x48", and writes it again.
Shape parse_shape(std::string_view text);
std::string shape_argument(const Shape& shape);

/// Whether a container was written by a tool, or holds several of A, b, x and x_hat.
bool is_bundle(const Input& input);

/// The array called `member` of a bundle, or the matrix of a plain file.
Reader matrix_of(const Input& input, std::string_view member);

/// The shape that each signal must have, and the matrix that says so.
struct SignalLength {
  Shape shape;
  std::string reason;  ///< "the dictionary A.npy is 250×500"
  /// If a mask picks the entries from an array of the full shape, that array will do too.
  const OperatorSpec* masked = nullptr;
};
/// It refers to the dictionary.
SignalLength measurement_length(const Reader& dictionary);
/// `shape` is that of a matrix's signals, or empty if they have one axis.
SignalLength signal_length(const Reader& dictionary, const Shape& shape = {});

/// `stored` with a signal in each column; absent if it does not hold such signals.
Reader fit_signals(const Reader& stored, bool in_rows, const SignalLength& length);

/// The same for a member of a bundle, or a plain file. `in_rows` never applies to a bundle, and a
/// lone row is one signal. Throws an Error that names both shapes if `length` is not met.
Reader signals_of(const Input& input, std::string_view member, bool in_rows,
                  const std::optional<SignalLength>& length);

struct EstimateReaders {
  Reader x_hat;
  Reader intercept;  ///< may be absent
};

/// As signals_of() for the estimates x_hat`suffix`, with the intercepts that a bundle holds beside
/// them, and a plain file as one more row.
EstimateReaders estimates_of(const Input& input, const std::string& suffix, bool in_rows,
                             const SignalLength& length);

/// Whether the file that holds these signals has an axis that counts them.
bool has_batch_axis(const Reader& signals);
/// The shape in which to write `count` signals. A lone image loses that axis where the format has
/// only two.
Shape stored_shape(Shape signal, size_t count, bool batch_axis, Format format);

/// Throws an Error unless both hold as many signals, or one of them is absent.
void require_same_count(const Reader& one, const Reader& other);

/// Columns of `signals`, made complex if asked; absent if the reader is.
Array read_signals(const Reader& signals, size_t first, size_t count, bool complex);

/// Throws an Error if a computed array holds NaN or infinity. `what` is a plural.
void require_in_range(const Array& computed, std::string_view what);

}  // namespace stela

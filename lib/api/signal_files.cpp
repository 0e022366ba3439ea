#include "api/signal_files.hpp"

#include <algorithm>
#include <format>

#include "base/error.hpp"

namespace stela {
namespace {

std::string dictionary_shape(const Reader& dictionary) {
  return std::format("the dictionary {} is {}", dictionary.name(), dictionary.layout().shape());
}

std::string orientation_hint(const Input& input, std::string_view member, bool in_rows) {
  if (is_bundle(input)) {
    return std::format(
        "a bundle's signals are columns, so if these are rows, give FILE:{} and --signals-in-rows",
        member);
  }
  return in_rows ? "if each column is a signal, drop --signals-in-rows"
                 : "if each row is a signal, add --signals-in-rows";
}

}  // namespace

void require_one_stdin(const std::vector<std::string>& arguments) {
  if (std::count(arguments.begin(), arguments.end(), "-") > 1) {
    throw UsageError("standard input can feed only one argument; name a file for the others");
  }
}

bool is_bundle(const Input& input) {
  size_t known = 0;
  for (const Member& member : input.members) {
    known +=
        member.name == "A" || member.name == "b" || member.name == "x" || member.name == "x_hat";
  }
  return input.container && (known > 1 || !input.stages.empty());
}

Reader matrix_of(const Input& input, std::string_view member) {
  if (is_bundle(input) && !input.find(member)) {
    throw Error(std::format("{} has no matrix called {}; it holds {}; to use one, give FILE:NAME",
                            input.name, member, input.contents()));
  }
  return input.matrix(member);
}

SignalLength measurement_length(const Reader& dictionary) {
  return {dictionary.rows(), dictionary_shape(dictionary)};
}

SignalLength signal_length(const Reader& dictionary) {
  return {dictionary.cols(), dictionary_shape(dictionary)};
}

Reader signals_of(const Input& input, std::string_view member, bool in_rows,
                  const std::optional<SignalLength>& length) {
  const Reader stored = matrix_of(input, member);
  Reader signals = in_rows && !is_bundle(input) ? stored.transposed() : stored;
  if (length && signals.rows() == length->entries) return signals;
  if (signals.rows() == 1) signals = signals.transposed();
  if (!length || signals.rows() == length->entries) return signals;
  throw Error(std::format("{} is {} but {}, so each signal needs {} entries; {}", stored.name(),
                          stored.layout().shape(), length->reason, length->entries,
                          orientation_hint(input, member, in_rows)));
}

void require_same_count(const Reader& one, const Reader& other) {
  if (!one || !other || one.cols() == other.cols()) return;
  throw Error(std::format("{} holds {} signals but {} holds {}", one.name(), one.cols(),
                          other.name(), other.cols()));
}

Array read_signals(const Reader& signals, size_t first, size_t count, bool complex) {
  if (!signals) return {};
  if (signals.layout().complex && !complex) {
    throw Error(std::format("{} is complex but the dictionary and the measurements are real",
                            signals.name()));
  }
  return signals.read(first, count).as(signals.layout().precision, complex);
}

void require_in_range(const Array& computed, std::string_view what) {
  try {
    Reader({}, computed).read();
  } catch (const Error&) {
    throw Error(std::format("{} overflow {}; scale the data down", what, computed.layout().type()));
  }
}

}  // namespace stela

#include "api/signal_files.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numeric>

#include "api/stages.hpp"
#include "base/error.hpp"
#include "base/text.hpp"
#include "io/entries/storage.hpp"
#include "model/kinds.hpp"

namespace stela {
namespace {

std::string dictionary_shape(const Reader& dictionary) {
  const OperatorSpec* spec = dictionary.spec();
  if (spec == nullptr) {
    return std::format("the dictionary {} is {}", dictionary.name(), dictionary.layout().shape());
  }
  return std::format("the operator {} takes {} samples of a signal of {}", dictionary.name(),
                     dictionary.rows(), shape_text(spec->shape));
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

void require_member(const Input& input, std::string_view member) {
  if (!is_bundle(input) || input.find(member)) return;
  throw Error(std::format("{} has no matrix called {}; it holds {}; to use one, give FILE:NAME",
                          input.name, member, input.contents()));
}

/// Some rows of `signals`. Only those need to be finite.
Reader pick_rows(std::string name, const Reader& signals, std::vector<size_t> rows) {
  const Layout layout = reshaped(signals.layout(), rows.size(), signals.cols());
  const auto pick = [source = signals.unchecked(), picks = std::move(rows)](size_t first,
                                                                            size_t count) {
    const Array whole = source.read(first, count);
    Array picked(reshaped(whole.layout(), picks.size(), count));
    const size_t group = whole.layout().group();
    whole.visit([&]<class T>(View<T> from) {
      T* to = picked.reals<T>().data;
      for (size_t col = 0; col < count; ++col) {
        for (const size_t row : picks) to = std::copy_n(&from(row * group, col), group, to);
      }
    });
    return picked;
  };
  const Reader picked(std::move(name), derived_storage(layout, pick));
  return has_batch_axis(signals) ? picked : picked.shaped({layout.rows});
}

std::vector<size_t> kept_rows(const Array& mask) {
  std::vector<size_t> rows;
  mask.visit([&](auto kept) {
    for (size_t i = 0; i < kept.rows * kept.cols; ++i) {
      if (kept.data[i] != 0) rows.push_back(i);
    }
  });
  return rows;
}

}  // namespace

Shape parse_shape(std::string_view text) {
  Shape shape;
  for (const std::string_view part : split(text, 'x')) {
    const double length = to_number(part).value_or(0);
    if (!(length >= 1 && length < 1e18 && length == std::floor(length))) {
      throw UsageError(std::format("expected a shape such as 1000 or 64x48, not '{}'", text));
    }
    shape.push_back(static_cast<size_t>(length));
  }
  check_dims(shape);
  return shape;
}

std::string shape_argument(const Shape& shape) {
  std::string text;
  for (const size_t length : shape) text += (text.empty() ? "" : "x") + std::to_string(length);
  return text;
}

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
  require_member(input, member);
  return input.matrix(member);
}

SignalLength measurement_length(const Reader& dictionary) {
  const OperatorSpec* spec = dictionary.spec();
  if (spec != nullptr && !spec->mask) return signal_length(dictionary);
  return {{dictionary.rows()}, dictionary_shape(dictionary), spec};
}

SignalLength signal_length(const Reader& dictionary, const Shape& shape) {
  const OperatorSpec* spec = dictionary.spec();
  const Shape own = spec != nullptr ? spec->shape : Shape{dictionary.cols()};
  if (shape.empty() || shape == own) return {own, dictionary_shape(dictionary)};
  if (spec == nullptr && entry_count(shape) == dictionary.cols()) {
    return {shape, dictionary_shape(dictionary)};
  }
  throw Error(std::format("--shape is {} but {}", shape_text(shape), dictionary_shape(dictionary)));
}

Reader fit_signals(const Reader& stored, bool in_rows, const SignalLength& length) {
  if (length.masked != nullptr) {
    if (const Reader full = stored.unchecked().signals(length.masked->shape, in_rows)) {
      return pick_rows("the kept samples of " + stored.name(), full,
                       kept_rows(length.masked->mask));
    }
  }
  if (stored.cols() == 0 && stored.rows() == entry_count(length.shape)) return stored;
  const Reader signals = stored.signals(length.shape, in_rows);
  const bool lone_row = signals.one_dimensional() && stored.shape().size() == 2;
  return lone_row ? signals.shaped({signals.rows(), 1}) : signals;
}

Reader signals_of(const Input& input, std::string_view member, bool in_rows,
                  const std::optional<SignalLength>& length) {
  require_member(input, member);
  const Reader stored = input.array(member);
  const bool transposed = in_rows && !is_bundle(input);
  if (!length) {
    const Shape& axes = stored.shape();
    if (axes.size() > 2) {
      return transposed ? stored.signals(Shape(axes.begin() + 1, axes.end()), true) : stored;
    }
    const Reader signals = transposed ? stored.transposed() : stored;
    return signals.rows() == 1 ? signals.transposed() : signals;
  }
  SignalLength wanted = *length;
  // Kept samples may by chance have the full shape, and those are what gen-data writes.
  if (stored.rows() == entry_count(wanted.shape) && !last_stage(input.stages, "gen-data").empty()) {
    wanted.masked = nullptr;
  }
  if (Reader signals = fit_signals(stored, transposed, wanted)) return signals;
  throw Error(std::format("{} is {} but {}, so each signal needs {} entries{}; {}", stored.name(),
                          shape_text(stored.shape()), wanted.reason, shape_text(wanted.shape),
                          wanted.masked != nullptr ? " or that whole shape" : "",
                          orientation_hint(input, member, in_rows)));
}

EstimateReaders estimates_of(const Input& input, const std::string& suffix, bool in_rows,
                             const SignalLength& length) {
  const std::string member = "x_hat" + suffix;
  if (is_bundle(input)) {
    return {signals_of(input, member, in_rows, length), input.find("intercept" + suffix)};
  }
  const Reader stored = input.array(member);
  const size_t entries = entry_count(length.shape);
  const Reader longer = fit_signals(stored, in_rows, {{entries + 1}, {}});
  if (!longer || fit_signals(stored, in_rows, length)) {
    return {signals_of(input, member, in_rows, length), {}};
  }
  std::vector<size_t> rows(entries);
  std::ranges::iota(rows, 0);
  return {pick_rows(stored.name(), longer, rows), pick_rows(stored.name(), longer, {entries})};
}

bool has_batch_axis(const Reader& signals) {
  return signals.shape().size() > 1 && entry_count(leading_axes(signals.shape())) == signals.rows();
}

Shape stored_shape(Shape signal, size_t count, bool batch_axis, Format format) {
  const bool any_axes = format == Format::npy || holds_bundle(format);
  if (count != 1 || (batch_axis && (any_axes || signal.size() == 1))) signal.push_back(count);
  return signal;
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

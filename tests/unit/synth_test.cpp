#include <doctest/doctest.h>

#include <cstring>

#include "base/error.hpp"
#include "synth/dictionaries.hpp"
#include "synth/signals.hpp"

using namespace stela;

namespace {

bool same_bytes(const Array& one, const Array& other) {
  return one.layout() == other.layout() &&
         std::memcmp(one.data(), other.data(), one.layout().bytes()) == 0;
}

Examples draw(const SignalModel& model, Stream stream, size_t first, size_t count) {
  const Dictionary dictionary(make_dictionary({.rows = 20, .cols = 40}));
  return SignalSource(dictionary, model, 5, stream).draw(first, count, Precision::f32);
}

}  // namespace

TEST_CASE("a signal depends on its number and its stream, not on the range drawn") {
  const SignalModel model{.sparsity = {0.1, 0.4}, .snr = {10, 30}};
  const Examples all = draw(model, Stream::batches, 0, 100);
  const Examples part = draw(model, Stream::batches, 37, 50);
  CHECK(same_bytes(all.x.columns(37, 50), part.x));
  CHECK(same_bytes(all.b.columns(37, 50), part.b));
  CHECK_FALSE(same_bytes(all.x, draw(model, Stream::validation, 0, 100).x));
}

TEST_CASE("sparsities of 0 and 1 give no entries and every entry") {
  for (const int sparsity : {0, 1}) {
    const Array x = draw({.sparsity = sparsity}, Stream::data, 0, 10).x;
    const float* entries = x.reals<float>().data;
    CHECK(std::count(entries, entries + 400, 0.0F) == 400 * (1 - sparsity));
  }
}

TEST_CASE("a signal model's record gives ranges as they are typed") {
  const Record record = to_record(SignalModel{.sparsity = {0.02, 0.12}, .snr = -3});
  CHECK(parse_range(to_text(record.get("sparsity"))) == Range(0.02, 0.12));
  CHECK(record.number("snr") == -3);
}

TEST_CASE("a range is one number or two in order") {
  CHECK(parse_range("-5:+10") == Range(-5, 10));
  for (const char* text : {"", "nan", "3:1", "1:", ":1", "1:2:3", "20dB", " 1"}) {
    CAPTURE(text);
    CHECK_THROWS_AS(parse_range(text), UsageError);
  }
}

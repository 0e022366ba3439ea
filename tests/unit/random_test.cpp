#include "base/random.hpp"

#include <doctest/doctest.h>

#include <algorithm>
#include <cmath>
#include <numbers>
#include <set>

using namespace stela;

TEST_CASE("Random is Philox4x64-10, by its published known answer") {
  Random random(0, Stream::dictionary);
  CHECK(random.bits() == 0x16554d9eca36314cULL);
  CHECK(random.bits() == 0xdb20fe9d672d0fdcULL);
}

TEST_CASE("each of seed, stream, index and part starts another sequence") {
  std::set<std::uint64_t> seen;
  for (Random random : {Random(1, Stream::data, 1, 1), Random(2, Stream::data, 1, 1),
                        Random(1, Stream::batches, 1, 1), Random(1, Stream::data, 2, 1),
                        Random(1, Stream::data, 1, 2)}) {
    for (int i = 0; i < 100; ++i) seen.insert(random.bits());
  }
  CHECK(seen.size() == 500);
}

TEST_CASE("normal numbers follow the normal law into both tails") {
  constexpr int count = 2'000'000;
  Random random(7, Stream::data);
  std::vector<double> values(count);
  for (double& value : values) value = random.normal();
  for (const double cut : {-4.0, -3.7, -3.0, -1.0, -0.1, 0.0, 0.2, 0.7, 2.0, 3.5, 4.0}) {
    CAPTURE(cut);
    const double expected = std::erfc(cut / std::numbers::sqrt2) / 2;
    const auto above =
        std::count_if(values.begin(), values.end(), [&](double x) { return x > cut; });
    CHECK(std::abs(static_cast<double>(above) - count * expected) <
          4 * std::sqrt(count * expected * (1 - expected)));
  }
}

TEST_CASE("a sample is distinct numbers, each as likely as the others") {
  std::vector<int> picks(10);
  for (std::uint64_t index = 0; index < 10'000; ++index) {
    const auto sample = Random(3, Stream::folds, index).sample(3, picks.size());
    REQUIRE(std::set(sample.begin(), sample.end()).size() == 3);
    for (const std::size_t pick : sample) ++picks.at(pick);
  }
  for (const int count : picks) CHECK(std::abs(count - 3000) < 200);
}

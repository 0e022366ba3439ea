// A coefficient shows only in the measurements around it. So a stretch of those, with every column
// that reaches into it, is a problem of its own, whose estimate is good away from its ends.

#include "solvers/segments.hpp"

#include <cmath>
#include <cstring>
#include <map>
#include <utility>

namespace stela {
namespace {

/// Enough measurements for a segment to show its own noise and sparsity.
constexpr long kFewestRows = 256;
constexpr long kLeastMargin = 32;
/// Beyond it, a segment is no longer a small matrix.
constexpr size_t kMostTaps = 512;

/// From `first` up to `end`. Outside the signal, it goes round.
struct Stretch {
  long first = 0;
  long end = 0;

  size_t size() const { return static_cast<size_t>(end - first); }
};

struct Segment {
  Stretch rows;
  Stretch cols;
  Stretch kept;  ///< the columns whose estimate counts
};

/// Segments with the same matrix: all but those at the ends of the signal.
struct Family {
  std::vector<Segment> segments;
  std::unique_ptr<Method> method;
};

std::vector<Segment> lay_out(const Shifts& shifts, long length) {
  const auto taps = static_cast<long>(shifts.taps.rows());
  const auto lead = static_cast<long>(shifts.lead);
  const long margin = std::max(taps, kLeastMargin);
  const long size = std::max(kFewestRows, 5 * margin);
  std::vector<Segment> segments;
  for (long kept = 0; kept < length && size + taps < length; kept = segments.back().kept.end) {
    const long first =
        shifts.circular ? kept - margin : std::clamp(kept - margin, 0L, length - size);
    Segment segment{{first, first + size},
                    {first + lead + 1 - taps, first + size + lead},
                    {kept, std::min(first + size - margin, length)}};
    if (!shifts.circular) {
      segment.cols = {std::max(segment.cols.first, 0L), std::min(segment.cols.end, length)};
      if (segment.rows.end == length) segment.kept.end = length;
    }
    segments.push_back(segment);
  }
  return segments;
}

size_t entry_bytes(const Array& array) { return array.layout().column_bytes() / array.rows(); }

/// Copies `count` entries of a column to one of another array of the same type.
void copy_entries(const Array& from, size_t from_col, size_t from_row, size_t count,
                  const Array& to, size_t to_col, size_t to_row) {
  const size_t bytes = entry_bytes(from);
  std::memcpy(to.columns(to_col, 1).data() + to_row * bytes,
              from.columns(from_col, 1).data() + from_row * bytes, count * bytes);
}

Operator matrix_of(const Shifts& shifts, const Segment& segment) {
  const Array a = Array::zeros({segment.rows.size(), segment.cols.size(), shifts.taps.complex()});
  for (long col = segment.cols.first; col < segment.cols.end; ++col) {
    const long top = col - static_cast<long>(shifts.lead);
    const Stretch seen{std::max(top, segment.rows.first),
                       std::min(top + static_cast<long>(shifts.taps.rows()), segment.rows.end)};
    copy_entries(shifts.taps, 0, seen.first - top, seen.size(), a, col - segment.cols.first,
                 seen.first - segment.rows.first);
  }
  return Operator(a);
}

/// That of the method which solved the most segments, with their worst status and median noise.
Outcome joined(std::vector<Outcome> parts) {
  std::map<std::string_view, size_t> counts;
  for (const Outcome& part : parts) ++counts[part.method];
  const auto usual =
      std::ranges::max_element(counts, {}, [](const auto& count) { return count.second; });
  const auto failed = std::ranges::find(parts, Status::unconverged, &Outcome::status);
  Outcome whole =
      failed != parts.end() ? *failed : *std::ranges::find(parts, usual->first, &Outcome::method);
  whole.iterations = std::ranges::max(parts, {}, &Outcome::iterations).iterations;
  std::erase_if(parts, [](const Outcome& part) { return std::isnan(part.noise); });
  std::ranges::sort(parts, {}, &Outcome::noise);
  if (!parts.empty()) whole.noise = parts[parts.size() / 2].noise;
  return whole;
}

class Segmented final : public Method {
 public:
  Segmented(std::vector<Family> families, size_t joint)
      : families_(std::move(families)), joint_(joint) {}

  void solve(const Batch& batch, const Array& x_hat, std::span<Outcome> outcomes) const override {
    constexpr size_t kAtOnce = 512;  // segments: work for many threads in little memory
    for (size_t first = 0; first < outcomes.size(); first += joint_) {
      const Batch own{
          batch.b.columns(first, joint_), {}, {}, {}, batch.probability.columns(first, joint_)};
      std::vector<Outcome> parts;
      for (const Family& family : families_) {
        for (std::span left(family.segments); !left.empty();) {
          const size_t count = std::min(left.size(), divide_up(kAtOnce, joint_));
          parts.append_range(
              solve_segments(*family.method, left.first(count), own, x_hat.columns(first, joint_)));
          left = left.subspan(count);
        }
      }
      std::ranges::fill(outcomes.subspan(first, joint_), joined(std::move(parts)));
    }
    for (size_t signal = 0; batch.observer && signal < outcomes.size(); ++signal) {
      const Array x = x_hat.columns(signal, 1).as(Precision::f64, x_hat.complex());
      batch.observer(signal, 1, x.reals<double>().column(0));
    }
  }

 private:
  std::vector<Outcome> solve_segments(const Method& method, std::span<const Segment> segments,
                                      const Batch& whole, const Array& x_hat) const {
    const size_t count = segments.size() * joint_;
    const auto like = [&](const Array& array, const Stretch& entries) {
      return array ? Array(Layout{entries.size(), count, array.complex(), array.precision()})
                   : Array();
    };
    const Batch batch{
        like(whole.b, segments[0].rows), {}, {}, {}, like(whole.probability, segments[0].cols)};
    const size_t length = whole.b.rows();
    for (size_t i = 0; i < count; ++i) {
      const Stretch& rows = segments[i / joint_].rows;
      const size_t first = (rows.first + length) % length;
      const size_t before_end = std::min(rows.size(), length - first);
      copy_entries(whole.b, i % joint_, first, before_end, batch.b, i, 0);
      copy_entries(whole.b, i % joint_, 0, rows.size() - before_end, batch.b, i, before_end);
    }
    const Array x = like(x_hat, segments[0].cols);
    std::vector<Outcome> outcomes(count);
    method.solve(batch, x, outcomes);
    for (size_t i = 0; i < count; ++i) {
      const auto& [rows, cols, kept] = segments[i / joint_];
      copy_entries(x, i, kept.first - cols.first, kept.size(), x_hat, i % joint_, kept.first);
      if (!whole.probability) continue;
      copy_entries(batch.probability, i, kept.first - cols.first, kept.size(), whole.probability,
                   i % joint_, kept.first);
    }
    return outcomes;
  }

  std::vector<Family> families_;
  size_t joint_;
};

}  // namespace

std::unique_ptr<Method> make_segmented(
    const Operator& a, size_t joint,
    const std::function<std::unique_ptr<Method>(const Operator&)>& make) {
  const std::optional<Shifts> shifts = a.is_large() ? a.shifts() : std::nullopt;
  if (!shifts || shifts->taps.rows() > kMostTaps) return nullptr;
  std::vector<Family> families;
  std::pair<long, size_t> last_cut;
  for (const Segment& segment : lay_out(*shifts, static_cast<long>(a.cols()))) {
    const std::pair cut(segment.rows.first - segment.cols.first, segment.cols.size());
    if (std::exchange(last_cut, cut) != cut)
      families.push_back({{}, make(matrix_of(*shifts, segment))});
    families.back().segments.push_back(segment);
  }
  return families.empty() ? nullptr : std::make_unique<Segmented>(std::move(families), joint);
}

}  // namespace stela

#include "plot/signal_charts.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <numbers>
#include <ranges>

#include "base/error.hpp"
#include "base/text.hpp"
#include "io/input.hpp"
#include "synth/dictionaries.hpp"

namespace stela::plot {
namespace {

// A sparse spectrum is mostly zeros, which have no level in dB. They are drawn at this one.
constexpr double kFloorDb = -40;
constexpr double kRounding = 1e-9;  // so that a step such as 0.1 reaches the end of its grid

/// An estimate, its truth if there is one, and what their files record.
struct Result {
  Reader x_hat;
  Reader x;
  std::vector<Record> stages;

  bool complex() const { return x_hat.layout().complex || x.layout().complex; }
  /// What that tool last recorded under that name.
  Value recorded(const char* tool, const char* name) const {
    for (const Record& stage : stages | std::views::reverse) {
      if (to_text(stage.get("tool")) == tool && stage.get(name) != Value()) return stage.get(name);
    }
    return {};
  }
};

Result open_result(const std::string& file, const std::string& truth) {
  const auto as_columns = [](const Reader& one) {
    return one.rows() == 1 ? one.transposed() : one;
  };
  const Input input = open_input(file);
  const Input known = truth.empty() ? input : open_input(truth);
  Result result{as_columns(input.array("x_hat")),
                as_columns(truth.empty() ? known.find("x") : known.array("x")), known.stages};
  result.stages.append_range(input.stages);
  const auto& [x_hat, x, stages] = result;
  if (x && (x.rows() != x_hat.rows() || x.cols() != x_hat.cols())) {
    throw Error(std::format("the estimate {} is {} but the truth {} is {}", x_hat.name(),
                            x_hat.layout().shape(), x.name(), x.layout().shape()));
  }
  return result;
}

void require_index(const Reader& signals, size_t index, size_t count, const char* noun) {
  if (index < count) return;
  throw Error(std::format("{0} has {1} {2}s, numbered from 0, so there is no {2} {3}",
                          signals.name(), count, noun, index));
}

std::vector<double> column(const Reader& signals, size_t index, bool modulus) {
  const Array entries = signals.read(index, 1).as(Precision::f64, true);
  std::vector<double> values;
  for (const auto parts : entries.reals<double>().column(0) | std::views::chunk(2)) {
    values.push_back(modulus ? std::hypot(parts[0], parts[1]) : parts[0]);
  }
  return values;
}

std::vector<Point> nonzeros(const std::vector<double>& values) {
  std::vector<Point> points;
  for (const auto [row, value] : values | std::views::enumerate) {
    if (value != 0) points.push_back({static_cast<double>(row), value});
  }
  if (points.empty()) points.emplace_back();  // a zero signal still has its place in the legend
  return points;
}

/// The angle of each entry, in degrees.
std::vector<double> grid(const Result& result, std::string angles) {
  const auto count = static_cast<double>(result.x_hat.rows());
  const auto at_each_entry = [&](auto angle) {
    return std::views::iota(0UZ, result.x_hat.rows()) | std::views::transform(angle) |
           std::ranges::to<std::vector>();
  };
  if (angles.empty()) angles = to_text(result.recorded("gen-dict", "angles"));
  if (!angles.empty()) {
    const auto [from, step, to] = parse_angles(angles);
    if (std::floor((to - from) / step * (1 + kRounding)) + 1 != count) {
      throw UsageError(std::format("--angles {} is not a grid for the {} entries of {}", angles,
                                   count, result.x_hat.name()));
    }
    return at_each_entry([&](double index) { return from + index * step; });
  }
  if (to_text(result.recorded("gen-dict", "kind")) != "steering") {
    throw UsageError(std::format("{} does not record its angles; give --angles FROM:STEP:TO",
                                 result.x_hat.name()));
  }
  return at_each_entry(
      [&](double index) { return std::asin(2 * index / count - 1) * 180 / std::numbers::pi; });
}

/// In dB, over those columns.
std::vector<double> mean_power(const Reader& signals, size_t first, size_t count) {
  std::vector<double> power(signals.rows());
  for (size_t index = first; index < first + count; ++index) {
    for (auto&& [norm, modulus] : std::views::zip(power, column(signals, index, true))) {
      norm = std::hypot(norm, modulus);
    }
  }
  for (double& level : power) level = 20 * std::log10(level) - 10 * std::log10(count);
  return power;
}

/// One image, as a grid of the means of square blocks.
Series pixels(const Reader& images, size_t index, size_t longest_side) {
  const Shape& shape = images.shape();
  if (shape.size() != 2 && shape.size() != 3) {
    throw Error(std::format("{} has the shape {}, but an image has two axes, and a batch three",
                            images.name(), shape_text(shape)));
  }
  const Reader batch = shape.size() == 2 ? images.flattened() : images;
  require_index(batch, index, batch.cols(), "image");
  const size_t block = divide_up(std::max(shape[0], shape[1]), longest_side);
  const size_t width = divide_up(shape[1], block);
  Series series{"", Mark::pixels, std::vector<Point>(divide_up(shape[0], block) * width)};
  const std::vector<double> values = column(batch, index, images.layout().complex);
  for (size_t at = 0; at < values.size(); ++at) {
    const size_t row = at / shape[1] / block;
    const size_t col = at % shape[1] / block;
    const size_t area =
        std::min(block, shape[0] - row * block) * std::min(block, shape[1] - col * block);
    Point& pixel = series.points[row * width + col];
    pixel = {static_cast<double>(col), static_cast<double>(row),
             pixel.z + values[at] / static_cast<double>(area)};
  }
  // gnuplot draws no image of a single row or column.
  if (width == 1 || series.points.size() == width) series.mark = Mark::cells;
  return series;
}

}  // namespace

Chart stem_chart(const std::string& file, const SignalOptions& options) {
  const Result result = open_result(file, options.truth);
  require_index(result.x_hat, options.signal, result.x_hat.cols(), "signal");
  const auto entries = [&](const Reader& signals) {
    return nonzeros(column(signals, options.signal, result.complex()));
  };
  Panel panel{std::format("signal {}", options.signal), {}};
  if (result.x) panel.series.push_back({"truth", Mark::stems, entries(result.x)});
  panel.series.push_back({"estimate", result.x ? Mark::dots : Mark::stems, entries(result.x_hat)});

  Chart chart;
  chart.x = {"entry", false, Range(-1, static_cast<double>(result.x_hat.rows()))};
  chart.y = {result.complex() ? "modulus" : "value"};
  chart.panels = {std::move(panel)};
  return chart;
}

Chart spectrum_chart(const std::string& file, const SignalOptions& options) {
  const Result result = open_result(file, options.truth);
  const std::vector<double> angles = grid(result, options.angles);
  Value joint = result.recorded("solve", "joint");
  if (joint == Value()) joint = result.recorded("gen-data", "joint");
  const double tied = to_number(to_text(joint)).value_or(0);
  const size_t total = result.x_hat.cols();
  const size_t snapshots =
      tied > 1 && tied < static_cast<double>(total) ? static_cast<size_t>(tied) : total;
  require_index(result.x_hat, options.signal, total / snapshots, "group");

  const size_t first = options.signal * snapshots;
  const std::vector<double> estimate = mean_power(result.x_hat, first, snapshots);
  const std::vector<double> truth = result.x ? mean_power(result.x, first, snapshots) : estimate;
  double peak = std::max(std::ranges::max(estimate), std::ranges::max(truth));
  if (std::isinf(peak)) peak = 0;
  Series line{"estimate", Mark::line, {}};
  Series sources{"truth", Mark::dots, {}};
  for (const auto [angle, found, level] : std::views::zip(angles, estimate, truth)) {
    line.points.push_back({angle, std::max(found, peak + kFloorDb)});
    if (result.x && std::isfinite(level)) sources.points.push_back({angle, level});
  }

  Chart chart;
  chart.x = {"angle (°)"};
  chart.y = {"power (dB)"};
  if (sources.points.empty()) line.label.clear();
  chart.panels = {{"", {std::move(line)}}};
  if (!sources.points.empty()) chart.panels[0].series.push_back(std::move(sources));
  return chart;
}

Chart image_chart(const std::vector<std::string>& files, const SignalOptions& options,
                  size_t longest_side) {
  Chart chart;
  const auto add = [&](const std::string& title, const Reader& images) {
    chart.panels.push_back({title, {pixels(images, options.signal, longest_side)}});
  };
  if (!options.truth.empty()) add("truth", open_input(options.truth).array("x"));
  for (const std::string& file : files) {
    const Input input = open_input(file);
    if (chart.panels.empty() && input.find("x_hat") && input.find("x"))
      add("truth", input.find("x"));
    add(files.size() > 1 ? file : (chart.panels.empty() ? "" : "estimate"), input.array("x_hat"));
  }

  Range values{HUGE_VAL, -HUGE_VAL};
  for (const Panel& panel : chart.panels) {
    for (const Point& pixel : panel.series[0].points) {
      values = {std::min(values.low, pixel.z), std::max(values.high, pixel.z)};
    }
  }
  chart.image = true;
  chart.colour = colour_axis("", values);
  return chart;
}

}  // namespace stela::plot

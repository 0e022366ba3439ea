#include "plot/stem_chart.hpp"

#include <cmath>
#include <format>

#include "base/error.hpp"
#include "io/input.hpp"

namespace stela::plot {
namespace {

Reader as_columns(const Reader& signals) {
  return signals.rows() == 1 ? signals.transposed() : signals;
}

/// The nonzero entries of one signal.
std::vector<Point> entries(const Reader& signals, size_t signal, bool modulus) {
  if (signal >= signals.cols()) {
    throw Error(std::format("{} has {} signals, numbered from 0, so there is no signal {}",
                            signals.name(), signals.cols(), signal));
  }
  const Array column = signals.read(signal, 1).as(Precision::f64, true);
  const View<double> parts = column.reals<double>();
  std::vector<Point> points;
  for (size_t row = 0; row < column.rows(); ++row) {
    const double real = parts(2 * row, 0);
    const double value = modulus ? std::hypot(real, parts(2 * row + 1, 0)) : real;
    if (value != 0) points.push_back({static_cast<double>(row), value});
  }
  if (points.empty()) points.emplace_back();  // a zero signal still has its place in the legend
  return points;
}

}  // namespace

Chart stem_chart(const std::string& result, const std::string& truth, size_t signal) {
  const Input input = open_input(result);
  const Reader x_hat = as_columns(input.matrix("x_hat"));
  const Reader x = as_columns(truth.empty() ? input.find("x") : open_input(truth).matrix("x"));
  if (x && (x.rows() != x_hat.rows() || x.cols() != x_hat.cols())) {
    throw Error(std::format("the estimate {} is {} but the truth {} is {}", x_hat.name(),
                            x_hat.layout().shape(), x.name(), x.layout().shape()));
  }
  const bool modulus = x_hat.layout().complex || x.layout().complex;

  Panel panel{std::format("signal {}", signal), {}};
  if (x) panel.series.push_back({"truth", Mark::stems, entries(x, signal, modulus)});
  panel.series.push_back(
      {"estimate", x ? Mark::dots : Mark::stems, entries(x_hat, signal, modulus)});

  Chart chart;
  chart.x = {"entry", false, Range(-1, static_cast<double>(x_hat.rows()))};
  chart.y = {modulus ? "modulus" : "value"};
  chart.panels.push_back(std::move(panel));
  return chart;
}

}  // namespace stela::plot

#include "plot/script.hpp"

#include <format>

#include "plot/layout.hpp"
#include "plot/literal.hpp"
#include "plot/styles.hpp"

namespace stela::plot {
namespace {

constexpr size_t kColourBarWidth = 14;

/// A tick's label is a printf format.
std::string tick_literal(std::string_view text) {
  std::string format;
  for (const char letter : text) format.append(letter == '%' ? 2 : 1, letter);
  return literal(format);
}

std::string terminal(const Page& page, Medium medium) {
  const auto width = static_cast<double>(page.width());
  const auto height = static_cast<double>(page.height());
  switch (medium) {
    case Medium::svg:
      return std::format("svg size {},{} font 'sans,13' background 'white'", 8 * width,
                         18 * height);
    case Medium::png:
      return std::format("pngcairo size {},{} font 'sans,12' lw 1.2", 10 * width, 22 * height);
    case Medium::pdf:
      return std::format("pdfcairo size {},{} font 'sans,12'", 0.07 * width, 0.16 * height);
    default:
      return std::format("dumb nofeed size {},{}", width, height);
  }
}

std::string axis_commands(std::string_view name, const Axis& axis) {
  std::string commands = std::format("set {}label {}\n", name, literal(axis.label));
  if (axis.log) commands += std::format("set logscale {}\n", name);
  if (axis.range) {
    commands += std::format("set {}range [{}:{}]\n", name, axis.range->first, axis.range->second);
  }
  std::string ticks;
  for (const Tick& tick : axis.ticks) {
    ticks +=
        std::format("{}{} {}", ticks.empty() ? "" : ",", tick_literal(tick.label), tick.position);
  }
  return ticks.empty() ? commands : commands + std::format("set {}tics ({})\n", name, ticks);
}

std::string panel_commands(const Panel& panel, const Box& box, const Styles& styles, bool keyed) {
  std::string data;
  std::string clauses;
  for (size_t index = 0; index < panel.series.size(); ++index) {
    const std::string block = std::format("$series{}", index);
    data += block + " << END\n";
    for (const Point& point : panel.series[index].points) {
      data += std::format("{} {} {}\n", point.x, point.y, point.z);
    }
    data += "END\n";
    clauses += styles.clauses(panel.series[index], block);
  }
  return std::format(
      "{}set margins at screen {}, at screen {}, at screen {}, at screen {}\n"
      "set title {} offset 0,-0.6\nplot {}{}\nunset key\nunset colorbox\nunset label\n",
      data, box.left, box.right, box.bottom, box.top, literal(panel.title), clauses,
      keyed ? styles.legend_clauses() : "");
}

/// Dark to light, as in viridis, so that it survives greyscale.
std::string colour_bar(const Axis& axis, const Page& page) {
  const Box box = page.legend();
  return axis_commands("cb", axis) +
         "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n" +
         std::format(
             "unset grid\nset cblabel offset 1.5\nset colorbox user origin {},{} size {},{}\n",
             box.left, box.bottom, (box.right - box.left) / 6, box.top - box.bottom);
}

}  // namespace

std::string gnuplot_script(const Chart& chart, Medium medium) {
  const bool text = medium == Medium::text;
  const Styles styles(chart, text);
  const bool colour_bar_shown = chart.colour && !text;
  const Page page(chart.panels.size(), colour_bar_shown ? kColourBarWidth : styles.legend_width(),
                  !chart.title.empty(), text);
  std::string script = std::format(
      "set encoding utf8\nset terminal {} noenhanced\nset multiplot\n"
      "set border 3\nset tics out nomirror scale 0.5\nset clip two\nset pointintervalbox 0\n"
      "set key at screen {},{} left top Left reverse samplen 3 spacing 1.2\n"
      "set label {} at screen 0.5, screen 1 center offset 0,-1\n",
      terminal(page, medium), page.legend().left, page.legend().top, literal(chart.title));
  if (!text) script += "set grid lt 1 lw 0.6 lc rgb '#dddddd'\n";
  script += std::format("set pointsize {}\n", medium == Medium::png ? 1.3 : 0.7);
  script += axis_commands("x", chart.x) + axis_commands("y", chart.y);
  if (colour_bar_shown) script += colour_bar(*chart.colour, page);
  for (size_t index = 0; index < chart.panels.size(); ++index) {
    script += panel_commands(chart.panels[index], page.panel(index), styles, index == 0);
  }
  script += "unset multiplot\n";
  return text ? script + "set print '-'\nprint ''\n" : script;  // the last line lacks its end
}

}  // namespace stela::plot

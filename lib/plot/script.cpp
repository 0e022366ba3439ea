#include "plot/script.hpp"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <cctype>

#include "plot/layout.hpp"

namespace stela::plot {
namespace {

// Okabe and Ito's colours. Markers and dashes vary too, so that curves differ in greyscale.
constexpr std::array kColours = {"#0072b2", "#d55e00", "#009e73", "#cc79a7",
                                 "#e69f00", "#56b4e9", "#555555"};
constexpr std::array kMarkers = {7, 4, 9, 12, 2, 11, 6, 5, 1, 14};
constexpr std::array kDashes = {"solid", "(10,4)", "solid", "(10,4,2,4)"};
constexpr size_t kMostMarkers = 20;
constexpr size_t kColourBarWidth = 14;

/// A string literal. Escaping all punctuation leaves no quote, backquote or macro for gnuplot.
std::string literal(std::string_view text) {
  std::string escaped = "\"";
  for (const unsigned char byte : text) {
    if (std::isalnum(byte) != 0 || byte >= 0x80) {
      escaped += static_cast<char>(byte);
    } else {  // gnuplot reads four octal digits after a leading zero, else three
      escaped += fmt::format("\\{:0{}o}", std::max<int>(byte, ' '), byte < 0100 ? 4 : 3);
    }
  }
  return escaped + '"';
}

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
      return fmt::format("svg size {},{} font 'sans,13' background 'white'", 8 * width,
                         18 * height);
    case Medium::png:
      return fmt::format("pngcairo size {},{} font 'sans,12' lw 1.2", 10 * width, 22 * height);
    case Medium::pdf:
      return fmt::format("pdfcairo size {},{} font 'sans,12'", 0.07 * width, 0.16 * height);
    default:
      return fmt::format("dumb nofeed size {},{}", width, height);
  }
}

std::string axis_commands(std::string_view name, const Axis& axis) {
  std::string commands = fmt::format("set {}label {}\n", name, literal(axis.label));
  if (axis.log) commands += fmt::format("set logscale {}\n", name);
  if (axis.range) {
    commands += fmt::format("set {}range [{}:{}]\n", name, axis.range->first, axis.range->second);
  }
  std::string ticks;
  for (const Tick& tick : axis.ticks) {
    ticks +=
        fmt::format("{}{} {}", ticks.empty() ? "" : ",", tick_literal(tick.label), tick.position);
  }
  return ticks.empty() ? commands : commands + fmt::format("set {}tics ({})\n", name, ticks);
}

/// The first series with each label, in order of appearance.
class Legend {
 public:
  explicit Legend(const Chart& chart) {
    for (const Panel& panel : chart.panels) {
      for (const Series& series : panel.series) {
        if (index(series) == entries_.size()) entries_.push_back(&series);
      }
    }
    std::stable_partition(entries_.begin(), entries_.end(),
                          [](const Series* series) { return series->mark != Mark::reference; });
  }

  size_t width() const {
    size_t longest = 0;
    for (const Series* entry : entries_) longest = std::max(longest, entry->label.size());
    return longest == 0 ? 0 : longest + 9;
  }

  std::string pen(const Series& series) const {
    const size_t at = index(series);
    return fmt::format("lt {} lc rgb '{}'", at + 1, kColours[at % kColours.size()]);
  }

  std::string style(const Series& series) const {
    const size_t at = index(series);
    switch (series.mark) {
      case Mark::reference:
        return "lines lc rgb 'black' lw 1.5 dt (3,4)";
      case Mark::stems:
        return fmt::format("points {} pt 6", pen(series));
      case Mark::dots:
        return fmt::format("points {} pt {}", pen(series), at == 1 ? 2 : marker(at));
      default:
        return fmt::format("linespoints {} lw 1.5 dt {} pt {} pi {}", pen(series),
                           kDashes[at % kDashes.size()], marker(at),
                           1 + series.points.size() / kMostMarkers);
    }
  }

  std::string key_entries() const {
    std::string clauses;
    for (const Series* entry : entries_) {
      if (entry->label.empty()) continue;
      clauses += fmt::format("keyentry with {} title {}, ", style(*entry), literal(entry->label));
    }
    return clauses;
  }

 private:
  static int marker(size_t at) { return kMarkers[at % kMarkers.size()]; }

  size_t index(const Series& series) const {
    const auto same = [&](const Series* entry) { return entry->label == series.label; };
    return std::find_if(entries_.begin(), entries_.end(), same) - entries_.begin();
  }

  std::vector<const Series*> entries_;
};

std::string series_clauses(const Series& series, const std::string& block, const Legend& legend) {
  if (series.mark == Mark::cells) {
    return block + " using 1:2:(0.5):(0.5):3 with boxxyerror fill solid lc palette notitle, ";
  }
  std::string clauses = fmt::format("{} with {} notitle, ", block, legend.style(series));
  if (series.mark == Mark::stems) {
    clauses += fmt::format("{} with impulses {} notitle, ", block, legend.pen(series));
  }
  const bool bars = std::any_of(series.points.begin(), series.points.end(),
                                [](Point point) { return point.z > 0; });
  if (bars && series.mark != Mark::reference) {
    clauses += fmt::format("{} with yerrorbars {} ps 0 notitle, ", block, legend.pen(series));
  }
  return clauses;
}

std::string panel_commands(const Panel& panel, const Box& box, const Legend& legend, bool keyed) {
  std::string data;
  std::string clauses;
  for (size_t index = 0; index < panel.series.size(); ++index) {
    const std::string block = fmt::format("$series{}", index);
    data += block + " << END\n";
    for (const Point& point : panel.series[index].points) {
      data += fmt::format("{} {} {}\n", point.x, point.y, point.z);
    }
    data += "END\n";
    clauses += series_clauses(panel.series[index], block, legend);
  }
  return fmt::format(
      "{}set margins at screen {}, at screen {}, at screen {}, at screen {}\n"
      "set title {} offset 0,-0.6\nplot {}{}\nunset key\nunset colorbox\nunset label\n",
      data, box.left, box.right, box.bottom, box.top, literal(panel.title), clauses,
      keyed ? legend.key_entries() : "");
}

/// Dark to light, as in viridis, so that it survives greyscale.
std::string colour_bar(const Axis& axis, const Page& page) {
  const Box box = page.legend();
  return axis_commands("cb", axis) +
         "set palette defined (0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725')\n" +
         fmt::format("unset grid\nset colorbox user origin {},{} size {},{}\n", box.left,
                     box.bottom, (box.right - box.left) / 6, box.top - box.bottom);
}

}  // namespace

std::string gnuplot_script(const Chart& chart, Medium medium) {
  const Legend legend(chart);
  const bool text = medium == Medium::text;
  const Page page(chart.panels.size(), chart.colour ? kColourBarWidth : legend.width(),
                  !chart.title.empty(), text);
  std::string script = fmt::format(
      "set encoding utf8\nset terminal {} noenhanced\nset multiplot\n"
      "set border 3\nset tics out nomirror scale 0.5\nset clip two\n"
      "set key at screen {},{} left top Left reverse samplen 3 spacing 1.2\n"
      "set label {} at screen 0.5, screen 1 center offset 0,-1\n",
      terminal(page, medium), page.legend().left, page.legend().top, literal(chart.title));
  if (!text) script += "set grid lt 1 lw 0.6 lc rgb '#dddddd'\n";
  if (medium == Medium::pdf) script += "set pointsize 0.5\n";
  script += axis_commands("x", chart.x) + axis_commands("y", chart.y);
  if (chart.colour) script += colour_bar(*chart.colour, page);
  for (size_t index = 0; index < chart.panels.size(); ++index) {
    script += panel_commands(chart.panels[index], page.panel(index), legend, index == 0);
  }
  return script + "unset multiplot\n";
}

}  // namespace stela::plot

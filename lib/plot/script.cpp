#include "plot/script.hpp"

#include <cmath>
#include <format>
#include <ranges>

#include "plot/layout.hpp"
#include "plot/literal.hpp"
#include "plot/styles.hpp"

namespace stela::plot {
namespace {

constexpr double kPrintDpi = 300;
constexpr double kScreenDpi = 120;
constexpr double kSvgDpi = 96;

/// Each terminal has units of its own. These factors make text the size that was asked for, and
/// lines and markers alike in all three formats, in proportion to it.
std::string terminal(const Page& page, const Look& look) {
  const double width = page.size.width * cell_inches(look).width;
  const double height = page.size.height * cell_inches(look).height;
  const double points = look.font_size;
  const double dpi = look.inches ? kPrintDpi : kScreenDpi;
  switch (look.medium) {
    case Medium::svg:
      return std::format(
          "svg size {:.0f},{:.0f} font 'sans,{:.4g}' linewidth {:.3g} background 'white' "
          "noenhanced\nset pointsize {:.3g}",
          kSvgDpi * width, kSvgDpi * height, points * kSvgDpi / 72, points / 11, points / 14);
    case Medium::png:
      return std::format(
          "pngcairo size {:.0f},{:.0f} font 'sans,{}' fontscale {:.4g} linewidth {:.3g} "
          "dashlength 1.5 noenhanced\nset pointsize {:.3g}",
          dpi * width, dpi * height, points, dpi / 96, points * dpi / 1100, points * dpi / 900);
    case Medium::pdf:
      return std::format(
          "pdfcairo size {:.4g}in,{:.4g}in font 'sans,{}' fontscale 0.75 linewidth {:.3g} "
          "noenhanced\nset pointsize {:.3g}",
          width, height, points, points / 8, points / 14);
    default:
      return std::format("dumb nofeed size {:.0f},{:.0f} noenhanced", page.size.width,
                         page.size.height);
  }
}

std::string screen(const Page& page, double x, double y) {
  return std::format("screen {:.4f},{:.4f}", x / page.size.width, y / page.size.height);
}

/// A tick's label is a printf format.
std::string tick_literal(std::string_view text) {
  std::string format;
  for (const char letter : text) format.append(letter == '%' ? 2 : 1, letter);
  return literal(format);
}

std::string ruler_commands(std::string_view axis, const Ruler& ruler) {
  const std::string range =
      std::format("set {}range [{:.12g}:{:.12g}]\n", axis, ruler.range.low, ruler.range.high);
  if (ruler.ticks.empty()) return range + std::format("unset {}tics\n", axis);
  std::string ticks;
  for (const Tick& tick : ruler.ticks) {
    ticks +=
        std::format("{}{} {}", ticks.empty() ? "" : ", ", tick_literal(tick.label), tick.position);
  }
  return range +
         std::format("set {}tics {}\n", axis,
                     ruler.step > 0 ? std::format("{:.12g}", ruler.step) : "(" + ticks + ")");
}

std::string plot_command(const std::vector<std::string>& clauses) {
  return std::format("plot {:s}\n", clauses | std::views::join_with(std::string_view(", \\\n  ")));
}

std::string data_block(const std::string& name, const Series& series) {
  std::string block = std::format("# {}\n{} << END\n", literal(series.label), name);
  for (const auto& [x, y, z] : series.points) {
    std::format_to(std::back_inserter(block), "{} {} {}\n", x, y, z);
  }
  return block + "END\n";
}

std::string colour_commands(const Chart& chart, const Page& page) {
  if (!page.colour_bar) {
    const auto [low, high] = *chart.colour->range;
    return std::format("shade(z) = ' .:-=+*#%@'[i = 1 + int(9.99 * (z - {0}) / {1}):i]\n", low,
                       high - low);
  }
  const auto& [x, y] = page.colour_bar->box;
  // Viridis goes from dark to light, so that it survives greyscale.
  const char* palette = chart.image
                            ? "0 'black', 1 'white'"
                            : "0 '#440154', 1 '#3b528b', 2 '#21918c', 3 '#5ec962', 4 '#fde725'";
  return ruler_commands("cb", page.colour_bar->y) +
         std::format(
             "set cbtics offset -0.5\nset palette defined ({})\n"
             "set colorbox user origin {} size {}\n",
             palette, screen(page, x.low, y.low), screen(page, x.span(), y.span()));
}

std::string shared_commands(const Chart& chart, const Look& look, const Page& page) {
  std::string commands =
      "set multiplot\nset clip two\nset pointintervalbox 0\nset errorbars 0.5\n"
      "set format '%.10g'\nset tics out nomirror scale 0.4\n";
  commands += chart.image ? "unset border\n" : "set border 3\n";
  // gnuplot's lines are 1.5 em apart in SVG, and its characters wider too.
  const bool roomy = look.medium == Medium::svg;
  commands +=
      std::format("set key Left reverse samplen {}\nunset key\n", roomy ? "2.3 spacing 0.83" : "3");
  if (!look.terminal()) {
    commands += std::format("set ytics offset 0.4\nset xtics offset 0,{} {}\n", roomy ? 0.4 : 0.2,
                            page.slanted ? "rotate by 45 right" : "norotate");
    if (!chart.colour) commands += "set grid lt 1 lw 0.6 lc rgb '#dddddd'\n";
  }
  if (chart.x.log) commands += "set logscale x\n";
  if (chart.y.log) commands += "set logscale y\n";
  if (chart.colour) commands += colour_commands(chart, page);
  return commands;
}

std::string panel_commands(const Page& page, const Frame& frame,
                           const std::vector<std::string>& clauses) {
  const auto& [x, y] = frame.box;
  return std::format(
             "\nset margins at screen {:.4f}, at screen {:.4f}, at screen {:.4f}, at screen "
             "{:.4f}\n",
             x.low / page.size.width, x.high / page.size.width, y.low / page.size.height,
             y.high / page.size.height) +
         ruler_commands("x", frame.x) + ruler_commands("y", frame.y) + plot_command(clauses) +
         "unset colorbox\n";
}

/// Empty plots over the whole page carry the captions, and each a column of the legend.
std::string words_commands(const Page& page, const Styles& styles) {
  std::string commands =
      "\nunset border\nunset tics\nunset grid\nunset logscale\nset xrange [0:1]\nset yrange [0:1]\n"
      "set margins at screen 0, at screen 1, at screen 0, at screen 1\n";
  for (const Caption& caption : page.captions) {
    commands +=
        std::format("set label {} at {} center{}\n", literal(caption.text),
                    screen(page, caption.x, caption.y), caption.upright ? " rotate by 90" : "");
  }
  commands += "plot -1 notitle\nunset label\n";
  const std::vector<std::string> entries = styles.legend_clauses();
  double left = page.legend_corner.x;
  for (const auto [width, column] :
       std::views::zip(page.legend.columns, entries | std::views::chunk(page.legend.rows))) {
    std::vector<std::string> clauses{"-1 notitle"};
    clauses.append_range(column);
    commands += std::format("set key at {} left top\n{}",
                            screen(page, left, page.legend_corner.y - 0.2), plot_command(clauses));
    left += width;
  }
  return commands;
}

}  // namespace

std::string gnuplot_script(const Chart& chart, const Look& look, const std::string& picture) {
  const Styles styles(chart, look.terminal());
  const Page page = lay_out(chart, look);
  std::string data;
  std::string panels;
  size_t blocks = 0;
  for (const auto& [panel, frame] : std::views::zip(chart.panels, page.frames)) {
    std::vector<std::string> clauses;
    for (const Series& series : panel.series) {
      const std::string name = std::format("$series{}", ++blocks);
      data += data_block(name, series);
      clauses.append_range(styles.clauses(series, name, frame.box.x.span()));
    }
    panels += panel_commands(page, frame, clauses);
  }
  // To gnuplot a name that starts with | is a command.
  const std::string output = (picture.starts_with('/') ? "" : "./") + picture;
  return std::format("set encoding utf8\nset terminal {}\n{}\n{}\n{}{}{}unset multiplot\n{}",
                     terminal(page, look),
                     picture.empty() ? "" : std::format("set output {}\n", literal(output)), data,
                     shared_commands(chart, look, page), panels, words_commands(page, styles),
                     look.terminal() ? "set print '-'\nprint ''\n" : "");  // ends the last line
}

}  // namespace stela::plot

#include "plot/layout.hpp"

#include <algorithm>
#include <cmath>
#include <format>
#include <ranges>

#include "base/error.hpp"
#include "base/matrix.hpp"
#include "base/wrap.hpp"

namespace stela::plot {
namespace {

constexpr Size kCellInEms{0.62, 1.25};  // of DejaVu Sans, the widest of the usual sans fonts
constexpr double kLine = kCellInEms.height / kCellInEms.width;  // a line's height, in characters
constexpr Size kLeastFrame{6, 2.5};
constexpr double kBestShape = 1.3;  // a panel's width over its height
constexpr double kBarWidth = 2;
constexpr double kSlant = 0.71;  // the sine and cosine of 45°

double middle(Range range) { return (range.low + range.high) / 2; }

/// Breaks a title between its settings, and within one only if it must.
std::vector<std::string> title_lines(const std::string& title, double width) {
  std::vector<std::string> lines;
  for (const std::string& part : wrap(title, width, ", ")) lines.append_range(wrap(part, width));
  return lines;
}

void include(std::optional<Range>& range, double value) {
  range = {std::min(range ? range->low : value, value),
           std::max(range ? range->high : value, value)};
}

/// The extent of the panel's marks that are in view.
Box data_extent(const Panel& panel, const Chart& chart) {
  std::optional<Range> x;
  std::optional<Range> y;
  for (const Series& series : panel.series) {
    for (const Point& point : series.points) {
      include(x, point.x);
      if (chart.x.range && !chart.x.range->contains(point.x)) continue;
      include(y, point.y + point.z);
      include(y, chart.y.log && point.y <= point.z ? point.y : point.y - point.z);
      if (series.mark == Mark::stems) include(y, 0);
    }
  }
  return {x.value_or(Range{1, 1}), y.value_or(Range{1, 1})};
}

bool has_whole_x(const Panel& panel) {
  return std::ranges::all_of(
      panel.series | std::views::transform(&Series::points) | std::views::join,
      [](const Point& point) { return point.x == std::floor(point.x); });
}

/// Hands out the page from its edges inwards, and divides what is left among the panels.
class Planner {
 public:
  Planner(const Chart& chart, const Look& look) : chart_(chart), look_(look) {}

  Page plan() && {
    size_page();
    free_ = {{0, page_.size.width}, {0, page_.size.height}};
    caption_top(chart_.title, free_, title_lines(chart_.title, free_.x.span()).size());
    place_legend();
    const double bar_left = free_.x.high -= bar_room();
    if (look_.inches) choose_grid();
    place_frames();
    if (bar_room() > 0) place_colour_bar(bar_left);
    if (page_.legend.place == "right" || page_.legend.inside()) align_legend(page_.frames[0].box);
    return std::move(page_);
  }

 private:
  size_t rows() const { return divide_up(chart_.panels.size(), columns_); }
  /// Space between things, in lines. A terminal has only whole ones.
  double gap(double lines) const { return look_.terminal() ? std::ceil(lines) : lines; }

  void require_room(Size have, Size need) const {
    if (have.width >= need.width && have.height >= need.height) return;
    throw Error(std::format(
        "{} panels and their words do not fit; give a larger --size, a smaller --font-size, "
        "another --legend, or fewer rows with --where",
        chart_.panels.size()));
  }

  double bar_room() const {
    if (!chart_.colour || look_.terminal()) return 0;
    const Ruler ruler = fit_ruler(*chart_.colour, {}, Direction::up, HUGE_VAL);
    return kBarWidth + 1.5 + ruler.label_width() + (chart_.colour->label.empty() ? 0 : kLine + 0.5);
  }

  void size_page() {
    if (look_.inches) {
      const Size cell = cell_inches(look_);
      page_.size = {look_.inches->width / cell.width, look_.inches->height / cell.height};
      page_.legend = shape_legend(chart_, look_, page_.size.width);
      return;
    }
    const size_t panels = chart_.panels.size();
    columns_ = look_.terminal() ? 1 : (panels == 4 ? 2 : std::min<size_t>(panels, 3));
    const Size slot =
        columns_ > 1 ? Size{48, 21} : (look_.terminal() ? Size{62, 26} : Size{72, 26});
    page_.size = {slot.width * static_cast<double>(columns_) + bar_room(),
                  slot.height * static_cast<double>(rows())};
    page_.legend = shape_legend(chart_, look_, look_.legend.empty() ? HUGE_VAL : page_.size.width);
    const auto& [place, entries, columns, size] = page_.legend;
    if (place == "below" || place == "above") page_.size.height += size.height;
    page_.size.width =
        place == "right" ? page_.size.width + size.width : std::max(page_.size.width, size.width);
    page_.size.height = std::max(page_.size.height, size.height + 4);
  }

  /// Takes so many lines from the top of `box`, and writes the text at their foot.
  void caption_top(const std::string& text, Box& box, size_t height) {
    if (height == 0) return;
    box.y.high -= static_cast<double>(height) + gap(0.2);
    const auto lines = title_lines(text, box.x.span());
    for (const auto& [index, line] : lines | std::views::reverse | std::views::enumerate) {
      page_.captions.push_back(
          {line, middle(box.x), box.y.high + static_cast<double>(index) + 0.5});
    }
  }

  void place_legend() {
    const auto& [place, entries, columns, size] = page_.legend;
    require_room({free_.x.span(), free_.y.span()}, size);
    Point& corner = page_.legend_corner = {middle(free_.x) - size.width / 2, free_.y.high};
    if (place == "right") corner.x = free_.x.high -= size.width;
    if (place == "below") corner.y = free_.y.low += size.height;
    if (place == "above") free_.y.high -= size.height;
  }

  /// Moves a legend that stands beside or inside the first panel to its edges.
  void align_legend(const Box& panel) {
    const auto& [place, entries, columns, size] = page_.legend;
    Point& corner = page_.legend_corner;
    corner.y = place.starts_with("bottom") ? panel.y.low + size.height
                                           : std::max(panel.y.high, size.height);
    if (place.ends_with("-left")) corner.x = panel.x.low + 1;
    if (place.ends_with("-right")) corner.x = panel.x.high - size.width;
  }

  /// The number of columns that gives the largest panels of a good shape.
  void choose_grid() {
    const size_t panels = chart_.panels.size();
    columns_ = std::ranges::max(std::views::iota(1UZ, panels + 1), {}, [&](size_t columns) {
      const Size words = chart_.image ? Size{1, 1} : Size{6, 3};
      const double height = free_.y.span() / static_cast<double>(divide_up(panels, columns));
      return std::min((free_.x.span() / static_cast<double>(columns) - words.width) / kBestShape,
                      (height - words.height) * kLine);
    });
  }

  /// The axes' names stand once, under the grid and at its left. A terminal cannot turn its text.
  void name_axes() {
    const auto across = wrap(chart_.x.label, free_.x.span() - 2 * kLeastFrame.width);
    for (const std::string& line : across | std::views::reverse) {
      page_.captions.push_back({line, middle(free_.x) + 2, free_.y.low++ + 0.6});
    }
    if (look_.terminal() && !chart_.y.label.empty()) {
      page_.captions.push_back(
          {chart_.y.label, text_width(chart_.y.label) / 2 + 1, --free_.y.high});
      return;
    }
    for (const std::string& line : wrap(chart_.y.label, free_.y.span() * kLine)) {
      page_.captions.push_back({line, free_.x.low + 0.6 * kLine, middle(free_.y) + 0.5, true});
      free_.x.low += kLine;
    }
  }

  /// Each panel's share of the grid, without its title.
  std::vector<Box> titled_slots() {
    const Size slot{free_.x.span() / static_cast<double>(columns_),
                    free_.y.span() / static_cast<double>(rows())};
    size_t title_height = 0;
    for (const Panel& panel : chart_.panels) {
      title_height =
          std::max(title_height, title_lines(panel.title, slot.width - title_indent_).size());
    }
    std::vector<Box> slots;
    for (const auto& [index, panel] : chart_.panels | std::views::enumerate) {
      const size_t row = index / columns_;
      const double left = free_.x.low + slot.width * static_cast<double>(index % columns_);
      const double top = free_.y.high - slot.height * static_cast<double>(row) - gap(0.3);
      Box box{{left + title_indent_, left + slot.width}, {top - slot.height + gap(0.3), top}};
      caption_top(panel.title, box, title_height);
      box.x.low = left;
      slots.push_back(box);
    }
    return slots;
  }

  void place_frames() {
    name_axes();
    if (chart_.image && !look_.terminal()) centre_images();
    const std::vector<Box> slots = titled_slots();
    if (chart_.image) return frame_images(slots);

    const Ruler names = fit_ruler(chart_.x, {1, 1}, Direction::across, HUGE_VAL);
    page_.slanted = chart_.x.named && !look_.terminal() &&
                    (names.label_width() + 1) * static_cast<double>(names.ticks.size()) >
                        slots[0].x.span() - kLeastFrame.width;
    const double below = gap(1.4) + (page_.slanted ? kSlant * names.label_width() / kLine : 0);

    // Ticks set the left margin, the margin sets the width, and a legend inside changes the ticks.
    double left = 0;
    for (int pass = 0; pass < 2; ++pass) {
      page_.frames.clear();
      for (const auto& [panel, slot] : std::views::zip(chart_.panels, slots)) {
        const Box box{{slot.x.low + left, slot.x.high - 2}, {slot.y.low + below, slot.y.high}};
        page_.frames.push_back(frame(panel, box));
      }
      for (const Frame& one : page_.frames) left = std::max(left, one.y.label_width() + 2);
      for (const Tick& name : page_.slanted ? names.ticks : std::vector<Tick>()) {
        const double room = share(name.position, names.range, false) * slots[0].x.span() / 2;
        left = std::max(left, kSlant * text_width(name.label) - room);
      }
    }
  }

  Frame frame(const Panel& panel, const Box& box) const {
    const Size size{box.x.span(), box.y.span()};
    require_room(size, kLeastFrame);
    const Box data = data_extent(panel, chart_);
    // On a terminal's whole lines, close ticks would look uneven.
    const double height = size.height / (look_.terminal() ? 2 : 1);
    Frame fitted{box,
                 fit_ruler(chart_.x, data.x, Direction::across, size.width, has_whole_x(panel)),
                 fit_ruler(chart_.y, data.y, Direction::up, height)};
    if (page_.legend.inside() && page_.frames.empty()) {
      require_room(size, page_.legend.size);
      Axis y = chart_.y;
      y.range = y.range.value_or(
          clear_of_legend(page_.legend, chart_, size, fitted.x.range, fitted.y.range));
      fitted.y = fit_ruler(y, data.y, Direction::up, height);
    }
    return fitted;
  }

  /// Gives up the height that wide images cannot fill, above and below alike.
  void centre_images() {
    const Point last = chart_.panels[0].series[0].points.back();
    const double height =
        free_.x.span() / static_cast<double>(columns_) * (last.y + 1) / (last.x + 1);
    const double spare = free_.y.span() - static_cast<double>(rows()) *
                                              (std::max(height / kLine, kLeastFrame.height) + 3);
    if (spare > 0) free_.y = {free_.y.low + spare / 2, free_.y.high - spare / 2};
  }

  /// The largest frames with square pixels, under their titles.
  void frame_images(const std::vector<Box>& slots) {
    for (const auto& [panel, slot] : std::views::zip(chart_.panels, slots)) {
      const Point last = panel.series[0].points.back();
      const Range across{-0.5, last.x + 0.5};
      const Range down{-0.5, last.y + 0.5};
      const Size room{slot.x.span() - 1, slot.y.span() - 0.5};
      require_room(room, kLeastFrame);
      const double pixel = std::min(room.width / across.span(), kLine * room.height / down.span());
      const double left = middle(slot.x) - pixel * across.span() / 2;
      page_.frames.push_back({{{left, left + pixel * across.span()},
                               {slot.y.high - pixel * down.span() / kLine, slot.y.high}},
                              {across, {}},
                              {{down.high, down.low}, {}}});
    }
  }

  void place_colour_bar(double left) {
    const Range up{page_.frames.back().box.y.low, page_.frames.front().box.y.high};
    page_.colour_bar = Frame{Box{{left, left + kBarWidth}, up}};
    page_.colour_bar->y = fit_ruler(*chart_.colour, {}, Direction::up, up.span());
    page_.captions.push_back(
        {chart_.colour->label, left + bar_room() - 0.7 * kLine, middle(up), true});
  }

  const Chart& chart_;
  const Look& look_;
  const double title_indent_ = chart_.image ? 0 : 3;  // centres a title on the frame, not its slot
  Page page_;
  Box free_;
  size_t columns_ = 1;
};

}  // namespace

Size cell_inches(const Look& look) {
  const double em = look.font_size / 72;
  return {kCellInEms.width * em, kCellInEms.height * em};
}

Page lay_out(const Chart& chart, const Look& look) { return Planner(chart, look).plan(); }

}  // namespace stela::plot

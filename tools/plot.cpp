#include <filesystem>
#include <format>
#include <optional>

#include "base/error.hpp"
#include "base/text.hpp"
#include "cli/command.hpp"
#include "io/table.hpp"
#include "plot/gnuplot.hpp"
#include "plot/signal_charts.hpp"
#include "plot/table_chart.hpp"

using namespace stela;

namespace {

constexpr auto kExamples = R"(stela plot results.csv --x snr --where sparsity=0.1 -o snr.svg
stela solve data.npz --model lstela.json --trace | stela eval --trace --format csv | stela plot
stela plot results.csv --x snr --y sparsity --z success_rate -o phase.png
stela plot results.csv --size 3.5x2.5in --font-size 8 --legend bottom-left -o figure.pdf
stela plot result.npz --stem 0 -o signal.pdf
stela plot --image blurred.png restored.npy -o compared.png)";

// Images are averaged down to what their medium can show.
constexpr size_t kMostPixels = 2048;
constexpr size_t kMostCharacters = 128;

/// The options that are not about tables.
struct Request {
  std::vector<std::string> inputs;
  std::string output, to, script, title;
  std::optional<std::string> x_label, y_label;
  std::optional<plot::Range> x_range, y_range, z_range;
  bool image = false;
  bool spectrum = false;
  plot::SignalOptions signals;
  plot::Look look;
};

plot::Condition condition(std::string_view text) {
  const size_t equals = text.find('=');
  if (equals == std::string_view::npos) throw UsageError("expected COLUMN=VALUE");
  return {cli::text(text.substr(0, equals)), cli::text(text.substr(equals + 1))};
}

plot::Range range(std::string_view text) {
  const size_t colon = text.find(':');
  if (colon == std::string_view::npos) throw UsageError("expected LOW:HIGH");
  const plot::Range ends(cli::number()(text.substr(0, colon)),
                         cli::number()(text.substr(colon + 1)));
  if (ends.span() <= 0) throw UsageError("expected LOW below HIGH");
  return ends;
}

plot::Size inches(std::string_view text) {
  const double per_inch = text.ends_with("in") ? 1 : text.ends_with("cm") ? 2.54 : 25.4;
  const bool has_unit = text.ends_with("in") || text.ends_with("cm") || text.ends_with("mm");
  const std::vector<std::string_view> sides = split(text.substr(0, text.size() - 2), 'x');
  if (!has_unit || sides.size() != 2) {
    throw UsageError(
        std::format("expected WIDTHxHEIGHT and in, cm or mm, such as 3.5x2.5in, not '{}'", text));
  }
  const auto side = cli::number(0, 50 * per_inch);  // an A0 poster is 47 inches long
  return {side(sides[0]) / per_inch, side(sides[1]) / per_inch};
}

void add_table_options(cli::Command& command, plot::TableOptions& table) {
  command.section("Curves and heat maps");
  command.option("--x COLUMN", table.x, cli::text, "across (default: layer, snr or sparsity)");
  command.option("--y COLUMN", table.y, cli::text, "up (default nmse_db)");
  command.option("--z COLUMN", table.z, cli::text, "draw heat maps of this column");
  command.option("--by COLUMNS", table.by, cli::words, "a curve for each value (default label)");
  command.option("--panel COLUMNS", table.panel, cli::words, "a panel for each value");
  command.repeated(
      "--where COLUMN=VALUE", [&table](auto text) { table.where.push_back(condition(text)); },
      "only these rows; may be repeated");
  command.option("--reference COLUMN", table.reference, cli::text,
                 "also draw this column, dashed, such as oracle_nmse_db");
  command.flag("--log-x", table.log_x, "a logarithmic x axis");
  command.flag("--log-y", table.log_y, "a logarithmic y axis");
}

void add_signal_options(cli::Command& command, Request& request) {
  plot::SignalOptions& signals = request.signals;
  command.section("Signals");
  command.option("--stem INDEX", signals.signal, cli::whole(0),
                 "draw this signal, counting from 0");
  command.flag("--image", request.image, "draw the files as images, side by side");
  command.flag("--spectrum", request.spectrum, "draw power against angle");
  command.option("--signal INDEX", signals.signal, cli::whole(0),
                 "the image of a batch, or the group of --joint (default 0)");
  command.option("--truth FILE", signals.truth, cli::text, "the truth (default: x of the bundle)");
  command.option("--angles FROM:STEP:TO", signals.angles, cli::text,
                 "of a spectrum, in degrees (default: those in the bundle)");
}

void add_look_options(cli::Command& command, Request& request) {
  const std::vector<std::string> places = {"right",     "below",       "above",        "top-left",
                                           "top-right", "bottom-left", "bottom-right", "none"};
  command.section("Looks");
  command.option("--title TEXT", request.title, cli::text, "above the picture");
  command.option("--x-label TEXT", request.x_label, cli::text, "in place of the column's name");
  command.option("--y-label TEXT", request.y_label, cli::text, "in place of the column's name");
  command.option("--x-range LOW:HIGH", request.x_range, range, "the ends of the x axis");
  command.option("--y-range LOW:HIGH", request.y_range, range, "the ends of the y axis");
  command.option("--z-range LOW:HIGH", request.z_range, range, "the ends of the colour bar");
  command.option("--size WxHin", request.look.inches, inches, "of the picture, in in, cm or mm");
  command.option("--font-size POINTS", request.look.font_size, cli::number(4, 72), "(default 10)");
  command.option("--legend PLACE", request.look.legend, cli::one_of(places),
                 cli::alternatives(places));
}

void refuse_ignored(const cli::Command& command, const Request& request,
                    const plot::TableOptions& table) {
  const bool stem = command.given("--stem");
  if (request.look.terminal()) {
    command.refuse({"--size", "--font-size"}, "is for pictures; give -o FILE.pdf, .svg or .png");
  }
  if (request.image || !table.z.empty()) {
    command.refuse({"--reference", "--log-x", "--log-y", "--x-range", "--y-range", "--legend"},
                   "is not for heat maps or images");
  } else {
    command.refuse({"--z-range"}, "needs --z or --image");
  }
  if ((table.log_x && request.x_range && request.x_range->low <= 0) ||
      (table.log_y && request.y_range && request.y_range->low <= 0)) {
    throw UsageError("the range of a logarithmic axis must lie above 0");
  }
  if (!request.spectrum) command.refuse({"--angles"}, "needs --spectrum");
  if (!request.spectrum && !request.image)
    command.refuse({"--signal"}, "needs --image or --spectrum");
  const int kinds = stem + request.image + request.spectrum;
  if (kinds == 0) return command.refuse({"--truth"}, "needs --stem, --image or --spectrum");
  if (kinds > 1) throw UsageError("give only one of --stem, --image and --spectrum");
  command.refuse(
      {"--x", "--y", "--z", "--by", "--panel", "--where", "--reference", "--log-x", "--log-y"},
      "is for tables, not for --stem, --image or --spectrum");
  if (!request.image && request.inputs.size() > 1) {
    throw UsageError("--stem and --spectrum draw one result; give one file");
  }
}

plot::Chart unadorned_chart(const Request& request, const plot::TableOptions& table, bool stem) {
  if (stem) return plot::stem_chart(request.inputs[0], request.signals);
  if (request.spectrum) return plot::spectrum_chart(request.inputs[0], request.signals);
  if (request.image) {
    return plot::image_chart(request.inputs, request.signals,
                             request.look.terminal() ? kMostCharacters : kMostPixels);
  }
  plot::Rows rows;
  for (const std::string& path : request.inputs) rows.append_range(read_table(path));
  return plot::table_chart(rows, table);
}

void adorn(plot::Chart& chart, const Request& request) {
  chart.title = request.title;
  chart.x.label = request.x_label.value_or(chart.x.label);
  chart.y.label = request.y_label.value_or(chart.y.label);
  if (request.x_range) chart.x.range = request.x_range;
  if (request.y_range) chart.y.range = request.y_range;
  if (request.z_range) chart.colour->range = request.z_range;
}

}  // namespace

int main(int argc, char** argv) {
  Request request;
  plot::TableOptions table;
  cli::Command command("plot", "Draw eval's tables, signals, images and spectra.", kExamples);
  command.inputs("FILE", request.inputs, "CSV tables, or results (default: standard input)");
  command.option("-o,--output FILE", request.output, cli::text,
                 ".svg, .png or .pdf (default: the terminal)");
  command.option("--to FORMAT", request.to, cli::one_of({"txt", "svg", "png", "pdf"}),
                 "txt, svg, png or pdf, for standard output");
  command.option("--script FILE", request.script, cli::text,
                 "write the gnuplot script with its data, to edit; alone, it draws nothing");
  add_table_options(command, table);
  add_signal_options(command, request);
  add_look_options(command, request);

  return command.run(argc, argv, [&] {
    const bool drawn = request.script.empty() || !request.output.empty() || !request.to.empty();
    std::string picture = request.output == "-" ? "" : request.output;
    if (!drawn && request.script != "-") {
      picture = std::filesystem::path(request.script).replace_extension(".pdf");
    }
    if (!picture.empty() && picture == request.script) {
      throw UsageError("the script needs another name than its picture, such as figure.gp");
    }
    request.look.medium = drawn ? plot::output_medium(picture, request.to) : plot::Medium::pdf;
    refuse_ignored(command, request, table);
    if (request.inputs.empty()) request.inputs = {"-"};
    std::vector<std::string> read = request.inputs;
    read.push_back(request.signals.truth);
    std::optional<Output> output, script;
    if (drawn) output.emplace(picture, read);
    if (!request.script.empty()) script.emplace(request.script, read);

    plot::Chart chart = unadorned_chart(request, table, command.given("--stem"));
    adorn(chart, request);
    if (script) script->write(plot::gnuplot_script(chart, request.look, picture));
    if (output) plot::draw(chart, request.look, *output);
    if (script) script->commit();
    if (chart.omitted > 0) {
      cli::note(std::format("left out {} rows with no place on the axes", chart.omitted));
    }
  });
}

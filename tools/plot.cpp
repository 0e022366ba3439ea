
#include <format>
#include <optional>

#include "base/error.hpp"
#include "cli/command.hpp"
#include "io/table.hpp"
#include "plot/gnuplot.hpp"
#include "plot/stem_chart.hpp"
#include "plot/table_chart.hpp"

using namespace stela;

namespace {

constexpr auto kExamples = R"(stela plot results.csv --x snr --where sparsity=0.1 -o snr.svg
stela solve data.npz --model lstela.json --trace | stela eval --trace --format csv | stela plot
stela plot results.csv --x snr --y sparsity --z success_rate -o phase.png
stela plot result.npz --stem 0 -o signal.pdf)";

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
  if (ends.first >= ends.second) throw UsageError("expected LOW below HIGH");
  return ends;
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

void refuse_ignored(const cli::Command& command, size_t inputs) {
  if (command.given("--z")) {
    command.refuse({"--reference", "--log-x", "--log-y", "--y-range"}, "is not for heat maps");
  }
  if (!command.given("--stem")) return command.refuse({"--truth"}, "needs --stem");
  command.refuse(
      {"--x", "--y", "--z", "--by", "--panel", "--where", "--reference", "--log-x", "--log-y"},
      "is for tables, not for --stem");
  if (inputs > 1) throw UsageError("--stem draws one result; give one file");
}

plot::Rows read_tables(const std::vector<std::string>& paths) {
  plot::Rows rows;
  for (const std::string& path : paths) {
    for (Record& row : read_table(path)) rows.push_back(std::move(row));
  }
  return rows;
}

}  // namespace

int main(int argc, char** argv) {
  std::vector<std::string> inputs;
  std::string path, to, truth, title;
  std::optional<std::string> x_label, y_label;
  std::optional<plot::Range> y_range;
  std::optional<size_t> signal;
  plot::TableOptions table;

  cli::Command command("plot", "Draw eval's tables, or one signal against its truth.", kExamples);
  command.inputs("FILE", inputs, "CSV tables; with --stem, a result (default: standard input)");
  command.option("-o,--output FILE", path, cli::text, ".svg, .png or .pdf (default: the terminal)");
  command.option("--to FORMAT", to, cli::one_of({"txt", "svg", "png", "pdf"}),
                 "txt, svg, png or pdf, for standard output");
  add_table_options(command, table);
  command.section("One signal");
  command.option("--stem INDEX", signal, cli::whole(0), "draw this signal, counting from 0");
  command.option("--truth FILE", truth, cli::text, "its truth (default: x of the bundle)");
  command.section("Looks");
  command.option("--title TEXT", title, cli::text, "above the picture");
  command.option("--x-label TEXT", x_label, cli::text, "in place of the column's name");
  command.option("--y-label TEXT", y_label, cli::text, "in place of the column's name");
  command.option("--y-range LOW:HIGH", y_range, range, "the ends of the y axis");

  return command.run(argc, argv, [&] {
    refuse_ignored(command, inputs.size());
    if (inputs.empty()) inputs = {"-"};
    const plot::Medium medium = plot::output_medium(path, to);
    std::vector<std::string> read = inputs;
    read.push_back(truth);
    Output output(path, read);

    plot::Chart chart = signal ? plot::stem_chart(inputs[0], truth, *signal)
                               : plot::table_chart(read_tables(inputs), table);
    chart.title = title;
    chart.x.label = x_label.value_or(chart.x.label);
    chart.y.label = y_label.value_or(chart.y.label);
    if (y_range) chart.y.range = y_range;
    plot::draw(chart, medium, output);
    if (chart.omitted > 0) {
      cli::note(std::format("left out {} rows with no place on the axes", chart.omitted));
    }
  });
}

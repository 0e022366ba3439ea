#include <doctest/doctest.h>

#include <algorithm>
#include <array>
#include <fstream>
#include <string>

#include "solvers/registry.hpp"
#include "solvers/settings.hpp"

using namespace stela;

namespace {

/// What follows the solver's name in its row of the table.
std::string cells_of(const SolverEntry& solver) {
  constexpr std::array needs{"products", "columns", "spectrum", "entries"};
  std::string cells = std::string("| ") + needs.at(static_cast<size_t>(solver.needs)) + " |";
  for (const Setting& setting : settings()) {
    if (std::ranges::contains(solver.accepts, setting.option)) {
      cells += " `" + std::string(setting.flag) + "`";
    }
  }
  return cells + " |";
}

std::string cells_in_manual(std::string_view name) {
  std::ifstream page(STELA_SOURCE_DIR "/man/stela-methods.7.md");
  bool in_table = false;
  for (std::string line; std::getline(page, line);) {
    if (line.starts_with("# ")) in_table = line == "# WHAT EACH TAKES";
    if (!in_table || !line.starts_with('|')) continue;
    const size_t end = line.find('|', 1);
    if (line.substr(0, end).contains("`" + std::string(name) + "`")) return line.substr(end);
  }
  return "no row";
}

}  // namespace

TEST_CASE("the manual's table says what each solver needs and takes") {
  for (const SolverEntry& solver : solvers()) {
    CAPTURE(std::string(solver.name));
    CHECK(cells_in_manual(solver.name) == cells_of(solver));
  }
}

#include "fuzz.hpp"
#include "io/named_table.hpp"

void parse(std::string_view input) {
  const stela::NamedTable table = stela::parse_named_table(input, "input", "y");
  require(table.names.size() == table.a.cols() && table.a.rows() == table.b.rows());
  read_both_ways(table.a);
}

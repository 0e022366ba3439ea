#include "fuzz.hpp"
#include "io/text/csv.hpp"

void parse(std::string_view input) { stela::parse_csv_table(input); }

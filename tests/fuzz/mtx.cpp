#include "io/text/mtx.hpp"

#include "fuzz.hpp"

void parse(std::string_view input) { read_both_ways(stela::parse_matrix_market(input, "input")); }

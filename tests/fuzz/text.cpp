#include "io/text.hpp"

#include "fuzz.hpp"
#include "io/recognise.hpp"

void parse(std::string_view input) {
  read_both_ways(stela::parse_text_matrix(stela::read_text(*stela::borrow_bytes(input)), "input"));
}

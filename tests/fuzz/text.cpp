#include "io/text/text.hpp"

#include "fuzz.hpp"
#include "io/recognise.hpp"

void parse(std::string_view input) {
  const stela::Text text(*stela::borrow_bytes(input));
  stela::recognise_text(text.view());
  read_both_ways(stela::parse_text_matrix(text.view(), "input"));
}

#include "io/npy.hpp"

#include "fuzz.hpp"

void parse(std::string_view input) {
  read_both_ways(stela::open_npy(stela::borrow_bytes(input), "input").matrix);
  stela::read_npy_text(*stela::borrow_bytes(input));
}

#pragma once

#include <string>
#include <vector>

#include "base/shape.hpp"
#include "synth/dictionaries.hpp"

namespace stela {

/// The options of `stela gen-dict`. Files are named as open_input takes them, or empty.
struct DictionaryJob {
  DictionaryOptions options;  ///< of an operator, only the kind
  std::string positions;

  Shape shape;
  std::string kernel;
  std::string mask;
  bool circular = false;
  bool centred = false;

  std::string output = "-";
  std::string format;
};

/// The kinds of matrix, then the other kinds of operator.
std::vector<std::string> all_kinds();

/// `fourier` and `dct` are operators if they have a mask or a shape, and else random rows.
bool makes_operator(const DictionaryJob& job);

void generate_dictionary(const DictionaryJob& job);

}  // namespace stela

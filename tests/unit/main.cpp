#define DOCTEST_CONFIG_IMPLEMENT
#include <doctest/doctest.h>

#include <cstdio>
#include <string_view>

#include "linalg/simd.hpp"

// With --instruction-sets, lists the one in use and those below it, for tests/run.
int main(int argc, char** argv) {
  if (argc != 2 || std::string_view(argv[1]) != "--instruction-sets") {
    return doctest::Context(argc, argv).run();
  }
  bool reached = false;
  for (const std::string& target : stela::simd_targets()) {
    reached = reached || target == stela::simd_target();
    if (reached) std::puts(target.c_str());
  }
}

#include "io/matlab/deferred.hpp"

#include <dlfcn.h>

#include <format>

#include "base/error.hpp"

namespace stela {
namespace {

void* checked(void* address) {
  if (address == nullptr) throw Error(std::format("MATLAB files need matio: {}", dlerror()));
  return address;
}

}  // namespace

void* matio_symbol(const char* name) {
  static void* const matio = checked(dlopen(STELA_MATIO, RTLD_LAZY));  // which brings HDF5
  return checked(dlsym(matio, name));
}

}  // namespace stela

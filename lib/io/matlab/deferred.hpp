#pragma once

// With all that they link to, matio and HDF5 take longer to load than a tool takes to start
// otherwise. So they are loaded when a MATLAB file first needs them.
namespace stela {

/// The address of a function or variable of either library. Throws an Error if it cannot be had.
void* matio_symbol(const char* name);

/// Converts to a reference to the symbol, and so can be called if that is a function.
template <class T>
struct Deferred {
  const char* name;

  operator T&() const { return *reinterpret_cast<T*>(matio_symbol(name)); }
};

}  // namespace stela

/// Hides a library's name behind a stand-in that is used in the same way.
#define STELA_DEFER(name) \
  constexpr Deferred<decltype(::name)> name { #name }

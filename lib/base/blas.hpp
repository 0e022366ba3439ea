#pragma once

namespace stela {

/// Hold one around any use of BLAS, LAPACK or Armadillo's algebra; it covers the parallel loops
/// inside it too. While any exists OpenBLAS stays on its caller's thread, so that no result depends
/// on threads, and the last one gives the host program its own setting back. Scopes may nest, and
/// any thread may hold one. Throws an Error if a ulimit leaves no room for OpenBLAS's workspace.
class BlasScope {
 public:
  BlasScope();
  ~BlasScope();
  BlasScope(const BlasScope&) = delete;
  BlasScope& operator=(const BlasScope&) = delete;
};

}  // namespace stela

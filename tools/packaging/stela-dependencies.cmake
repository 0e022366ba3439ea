# What the library links to: read by our own build, and by find_package(stela).
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(STELA_DEPS REQUIRED IMPORTED_TARGET openblas libhwy>=1.0 libarchive matio zlib
  fftw3 fftw3f libpng)

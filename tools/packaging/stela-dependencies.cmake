# What the library needs: read by our own build, and by find_package(stela).
if(CMAKE_CXX_COMPILER_ID STREQUAL GNU AND CMAKE_CXX_COMPILER_VERSION VERSION_LESS 16)
  message(FATAL_ERROR "stela needs GCC 16 or later, but ${CMAKE_CXX_COMPILER} is GCC "
    "${CMAKE_CXX_COMPILER_VERSION}. Name a newer one in CXX, and start with an empty build folder.")
endif()
find_package(Threads REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(STELA_DEPS REQUIRED IMPORTED_TARGET openblas libhwy>=1.0 libarchive matio hdf5
  zlib fftw3 fftw3f libpng)

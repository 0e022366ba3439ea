# The installed tree and the .deb. The launcher finds libexec/ and share/ relative to itself, so
# those names are fixed and the tree can be moved.
include(CMakePackageConfigHelpers)
set(here ${CMAKE_CURRENT_LIST_DIR})

list(REMOVE_ITEM tool_targets tool-stela)
install(TARGETS tool-stela DESTINATION bin)
install(TARGETS ${tool_targets} DESTINATION libexec/stela)
install(DIRECTORY ${PROJECT_BINARY_DIR}/share/ DESTINATION share)
install(FILES ${here}/completion.bash DESTINATION share/bash-completion/completions RENAME stela)
install(FILES README.md CHANGELOG.md LICENSE ${here}/copyright DESTINATION share/doc/stela)

# Installs a header of lib/ and those that it includes; the rest are private.
function(install_header header)
  cmake_path(GET header PARENT_PATH folder)
  install(FILES lib/${header} DESTINATION include/stela/${folder})
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS lib/${header})
  file(STRINGS lib/${header} includes REGEX "^#include \"")
  list(TRANSFORM includes REPLACE "^#include \"(.*)\".*" "\\1")
  foreach(included IN LISTS includes)
    install_header(${included})
  endforeach()
endfunction()

install_header(stela.hpp)
install(TARGETS stela EXPORT stela-targets DESTINATION lib INCLUDES DESTINATION include/stela)
install(EXPORT stela-targets NAMESPACE stela:: DESTINATION lib/cmake/stela)
write_basic_package_version_file(stela-config-version.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${here}/stela-config.cmake ${here}/stela-dependencies.cmake
  ${PROJECT_BINARY_DIR}/stela-config-version.cmake DESTINATION lib/cmake/stela)

set(CPACK_GENERATOR DEB)
set(CPACK_STRIP_FILES ON)
set(CPACK_PACKAGE_CONTACT "The stela authors")
set(CPACK_PACKAGE_DESCRIPTION "Recover a sparse x from b = Ax + noise with classical solvers
and unrolled networks, from the command line or from C++.
The source is under the MIT licence. The binaries link FFTW, so they are under the GPL.")
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
# That finds only what is linked, and the tools load matio on demand. plot's time is gnuplot's.
target_link_options(tool-plot PRIVATE
  LINKER:--push-state,--no-as-needed,${pkgcfg_lib_STELA_DEPS_matio},--pop-state)
# OpenBLAS's serial build may not be called from several threads.
set(CPACK_DEBIAN_PACKAGE_DEPENDS "gnuplot-nox | gnuplot, make, libopenblas0-pthread")
# What a program that links the library needs.
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "g++ (>= 4:16), cmake (>= 4.4), pkg-config, libarmadillo-dev, libopenblas-pthread-dev, \
libhwy-dev, libarchive-dev, libmatio-dev, libhdf5-dev, libfftw3-dev, libpng-dev, libcsv-dev, zlib1g-dev")
include(CPack)

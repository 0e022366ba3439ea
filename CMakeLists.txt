cmake_minimum_required(VERSION 4.4)
project(stela VERSION 0.1.0 DESCRIPTION "Sparse signal recovery tools" LANGUAGES CXX)

option(STELA_WERROR "Treat compiler warnings as errors" OFF)
option(STELA_TOOLS "Build and install the tools and the manual" ${PROJECT_IS_TOP_LEVEL})
option(STELA_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})
option(STELA_FUZZ "Build the libFuzzer targets (needs clang)" OFF)

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_CXX_SCAN_FOR_MODULES OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # so that the library links into Python and MEX modules
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${STELA_WERROR}>:-Werror>
  -ftree-vectorize -fno-math-errno -fno-semantic-interposition -ffunction-sections $<$<CONFIG:>:-O2>)
# A tool that loads only the libraries it calls starts sooner.
add_link_options(LINKER:--as-needed,--gc-sections)

include(tools/packaging/stela-dependencies.cmake)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS lib/*.cpp)
file(GLOB cli_sources CONFIGURE_DEPENDS lib/cli/*.cpp)
list(REMOVE_ITEM core_sources ${cli_sources})
add_library(stela STATIC ${core_sources})
add_library(stela::stela ALIAS stela)
target_compile_features(stela PUBLIC cxx_std_23)
target_include_directories(stela PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
target_compile_definitions(stela
  PUBLIC ARMA_DONT_USE_WRAPPER
  PRIVATE STELA_VERSION="${PROJECT_VERSION}" ARMA_WARN_LEVEL=0)
target_link_libraries(stela PUBLIC PkgConfig::STELA_DEPS Threads::Threads csv)

# One executable NAME, as target PREFIX-NAME, for each FOLDER/NAME.cpp. Sets PREFIX_targets.
function(add_programs prefix folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.cpp)
  foreach(source IN LISTS sources)
    cmake_path(GET source STEM name)
    add_executable(${prefix}-${name} ${source})
    set_target_properties(${prefix}-${name} PROPERTIES OUTPUT_NAME ${name})
    target_link_libraries(${prefix}-${name} PRIVATE ${ARGN})
    list(APPEND targets ${prefix}-${name})
  endforeach()
  set(${prefix}_targets ${targets} PARENT_SCOPE)
endfunction()

if(STELA_TOOLS)
  add_library(stela-cli STATIC ${cli_sources})
  target_link_libraries(stela-cli PUBLIC stela)
  add_programs(tool tools stela-cli)
  # Every call passes through the launcher, so it loads nothing but the C library.
  set_target_properties(tool-stela PROPERTIES LINK_LIBRARIES "" CXX_STANDARD 23)
  target_link_options(tool-stela PRIVATE -static-libstdc++ -static-libgcc)
  target_compile_definitions(tool-stela PRIVATE STELA_VERSION="${PROJECT_VERSION}")
  configure_file(tools/sweep.mk share/stela/sweep.mk COPYONLY)
  include(tools/packaging/manual.cmake)
  include(tools/packaging/install.cmake)
endif()

if(STELA_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(unit-tests EXCLUDE_FROM_ALL ${test_sources})
  target_compile_definitions(unit-tests PRIVATE STELA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(unit-tests PRIVATE stela rapidcheck)
  add_executable(bench-kernels EXCLUDE_FROM_ALL tests/bench/kernels.cpp)
  target_link_libraries(bench-kernels PRIVATE stela)
endif()

if(STELA_FUZZ)
  add_programs(fuzz tests/fuzz stela -fsanitize=fuzzer)
endif()

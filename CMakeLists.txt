cmake_minimum_required(VERSION 3.22)
project(stela VERSION 0.1.0 LANGUAGES CXX)

option(STELA_WERROR "Treat compiler warnings as errors" OFF)
option(STELA_TESTS "Build the unit tests" ${PROJECT_IS_TOP_LEVEL})

if(PROJECT_IS_TOP_LEVEL AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()
set(CMAKE_CXX_FLAGS_RELEASE "-O2")
set(CMAKE_CXX_EXTENSIONS OFF)
set(CMAKE_POSITION_INDEPENDENT_CODE ON)  # so that the library links into Python and MEX modules
set(CMAKE_EXPORT_COMPILE_COMMANDS ON)
set(CMAKE_RUNTIME_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/bin)
add_compile_options(-Wall -Wextra -Wshadow $<$<BOOL:${STELA_WERROR}>:-Werror>
  -fno-math-errno -fno-semantic-interposition -ffunction-sections $<$<CONFIG:>:-O2>)
# A tool that loads only the libraries it calls starts sooner.
add_link_options(LINKER:--as-needed,--gc-sections)

find_package(Threads REQUIRED)
find_package(fmt REQUIRED)
find_package(PkgConfig REQUIRED)
pkg_check_modules(STELA_DEPS REQUIRED IMPORTED_TARGET openblas libhwy libarchive matio)

file(GLOB_RECURSE core_sources CONFIGURE_DEPENDS lib/*.cpp)
list(FILTER core_sources EXCLUDE REGEX "/lib/cli/")
add_library(stela STATIC ${core_sources})
add_library(stela::stela ALIAS stela)
target_compile_features(stela PUBLIC cxx_std_20)
target_include_directories(stela PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/lib>)
target_compile_definitions(stela
  PUBLIC ARMA_DONT_USE_WRAPPER
  PRIVATE STELA_VERSION="${PROJECT_VERSION}" ARMA_WARN_LEVEL=0)
target_link_libraries(stela PUBLIC PkgConfig::STELA_DEPS fmt::fmt Threads::Threads csv)

file(GLOB cli_sources CONFIGURE_DEPENDS lib/cli/*.cpp)
if(cli_sources)
  add_library(stela-cli STATIC ${cli_sources})
  target_link_libraries(stela-cli PUBLIC stela)
  file(GLOB tool_sources CONFIGURE_DEPENDS tools/*.cpp)
  foreach(source IN LISTS tool_sources)
    cmake_path(GET source STEM tool)
    add_executable(tool-${tool} ${source})
    set_target_properties(tool-${tool} PROPERTIES OUTPUT_NAME ${tool})
    target_link_libraries(tool-${tool} PRIVATE stela-cli)
  endforeach()
endif()

if(STELA_TESTS)
  file(GLOB test_sources CONFIGURE_DEPENDS tests/unit/*.cpp)
  add_executable(unit-tests EXCLUDE_FROM_ALL ${test_sources})
  target_compile_definitions(unit-tests PRIVATE STELA_SOURCE_DIR="${PROJECT_SOURCE_DIR}")
  target_link_libraries(unit-tests PRIVATE stela rapidcheck)
endif()

# A project that uses the library: installed, or with -DSTELA_URL=... fetched from a git repository.
cmake_minimum_required(VERSION 4.4)
project(example LANGUAGES CXX)

if(STELA_URL)
  include(FetchContent)
  FetchContent_Declare(stela GIT_REPOSITORY ${STELA_URL} GIT_TAG main)
  FetchContent_MakeAvailable(stela)
else()
  find_package(stela 0.2 REQUIRED)
endif()

add_executable(example main.cpp)
target_link_libraries(example PRIVATE stela::stela)

# find_package(stela) defines the target stela::stela.
include(${CMAKE_CURRENT_LIST_DIR}/stela-dependencies.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/stela-targets.cmake)

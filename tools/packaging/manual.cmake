# Turns man/NAME.SECTION.md into share/man/manSECTION/NAME.SECTION in the build folder.
find_program(LOWDOWN lowdown REQUIRED)

file(GLOB page_sources CONFIGURE_DEPENDS man/*.md)
foreach(source IN LISTS page_sources)
  cmake_path(GET source STEM LAST_ONLY page)
  cmake_path(GET source STEM name)
  string(TOUPPER ${name} title)
  string(REGEX MATCH "[0-9]$" section ${page})
  set(folder ${PROJECT_BINARY_DIR}/share/man/man${section})
  file(MAKE_DIRECTORY ${folder})
  add_custom_command(OUTPUT ${folder}/${page} DEPENDS ${source} VERBATIM
    COMMAND ${LOWDOWN} -s -Tman --out-no-smarty --parse-no-super --nroff-nolinks
      -M title=${title} -M section=${section} -M "source=stela ${PROJECT_VERSION}"
      -o ${folder}/${page} ${source})
  list(APPEND pages ${folder}/${page})
endforeach()
add_custom_target(manual ALL DEPENDS ${pages})

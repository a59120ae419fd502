# cmake -P: writes the page's markup, style and script to OUTPUT as C++ strings.
# SCRIPTS and MODULES are lists of files, and NOTICE is the modules' licence.

set(script "")
foreach(file IN LISTS SCRIPTS)
  file(READ ${file} text)
  string(APPEND script "${text}\n")
endforeach()

# Each module announces itself through `define`, which vega.js supplies.
set(modules "")
foreach(file IN LISTS MODULES)
  file(READ ${file} text)
  string(REGEX REPLACE "//# sourceMappingURL=[^\n]*" "" text "${text}")
  cmake_path(GET file STEM name)
  string(APPEND modules "\"${name}\": function (define) {\n${text}\n},\n")
endforeach()

file(READ ${NOTICE} notice)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.html markup)
file(READ ${CMAKE_CURRENT_LIST_DIR}/page.css style)
set(script "\nconst vegaModules = {\n${modules}};\n${script}")

string(TOLOWER "${script}${notice}" lower)
if(lower MATCHES "</script|<!--")
  message(FATAL_ERROR "'${CMAKE_MATCH_0}' cannot stand in the page's script")
endif()

set(text "")
foreach(part IN ITEMS markup style script notice)
  string(APPEND text "constexpr char ${part}[] = R\"page(${${part}})page\";\n")
endforeach()
file(WRITE ${OUTPUT} "${text}")

# The page's sources and Debian's build of Vega are compiled into PerfReports.
find_path(PERF_VEGA_DIR vega-view.min.js PATHS /usr/share/javascript/vega
          DOC "Vega's separate modules, as in libjs-vega" REQUIRED)
find_file(PERF_VEGA_NOTICE copyright PATHS /usr/share/doc/libjs-vega
          DOC "Vega's licence" NO_DEFAULT_PATH REQUIRED)

set(modules
    canvas dataflow encode event-selector expression format functions
    interpreter loader parser runtime scale scenegraph selection statistics
    time transforms util view view-transforms)
list(TRANSFORM modules REPLACE "(.+)" "${PERF_VEGA_DIR}/vega-\\1.min.js")

set(scripts vega text dom table plot charts parts layers studies run train serve
            design sweep main)
list(TRANSFORM scripts REPLACE "(.+)" "${CMAKE_CURRENT_SOURCE_DIR}/\\1.js")

set(output ${CMAKE_CURRENT_BINARY_DIR}/PageSources.inc)
add_custom_command(
  OUTPUT ${output}
  COMMAND ${CMAKE_COMMAND} -DOUTPUT=${output} "-DSCRIPTS=${scripts}"
          "-DMODULES=${modules}" -DNOTICE=${PERF_VEGA_NOTICE} -P
          ${CMAKE_CURRENT_SOURCE_DIR}/Embed.cmake
  DEPENDS Embed.cmake page.html page.css ${scripts} ${modules}
  VERBATIM)
add_custom_target(PerfPageSources DEPENDS ${output})
add_dependencies(PerfReports PerfPageSources)

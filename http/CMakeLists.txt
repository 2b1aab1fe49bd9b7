add_library(headway_http STATIC)
headway_sources(headway_http .)
headway_list(providers providers)
target_link_libraries(headway_http PUBLIC headway_actors dep::json dep::url dep::openssl dep::prometheus)

# The console's page is part of the program. It is embedded at configure time, so that clang-tidy can
# read the sources before anything has been built.
file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/console/page"
     console/page/*.html console/page/*.css console/page/*.js console/page/*.svg)
set(page_entries "")
foreach(path IN LISTS page_files)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "console/page/${path}")
  file(READ "console/page/${path}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  string(APPEND page_entries "HEADWAY_FILE(\"${path}\", \"${bytes}\")\n")
endforeach()
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/console_page.inc" CONTENT "${page_entries}" @ONLY)

add_library(headway_http STATIC)
headway_sources(headway_http wire base wire json)
headway_sources(headway_http routes engine api cluster console inspect metrics)
headway_sources(headway_http webhooks webhooks page recovery shaping survey forges/**)
headway_list(providers forges/*/provider.cpp)
target_link_libraries(headway_http PUBLIC headway_actors dep::json dep::url dep::openssl dep::curl dep::re2 dep::prometheus)
target_compile_definitions(headway_http PUBLIC BOOST_ASIO_SEPARATE_COMPILATION)

# The console's page and the API's description are part of the program. They are embedded at configure
# time, so that clang-tidy can read the sources before anything has been built.
function(embed file url_path)
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS "${file}")
  file(READ "${file}" hex HEX)
  string(REGEX REPLACE "(..)" "\\\\x\\1" bytes "${hex}")
  set(page_entries "${page_entries}HEADWAY_FILE(\"${url_path}\", \"${bytes}\")\n" PARENT_SCOPE)
endfunction()

file(GLOB_RECURSE page_files CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}/console/page"
     console/page/*.html console/page/*.css console/page/*.js console/page/*.svg)
set(page_entries "")
foreach(path IN LISTS page_files)
  embed("console/page/${path}" "/console/${path}")
endforeach()
embed("${PROJECT_SOURCE_DIR}/docs/openapi.yaml" /openapi.yaml)
file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/console_page.inc" CONTENT "${page_entries}" @ONLY)

add_library(headway_rules STATIC)
headway_sources(headway_rules rules ./**)
target_link_libraries(headway_rules PUBLIC headway_store)

# CAF's headers lie among the system's, where any file would find them. Each of them includes one of these,
# which this target finds first.
foreach(header IN ITEMS fwd.hpp config.hpp)
  file(CONFIGURE OUTPUT "without_caf/caf/${header}" CONTENT "#error The rules are pure, and may not use CAF.\n")
endforeach()
target_include_directories(headway_rules BEFORE PRIVATE "${CMAKE_CURRENT_BINARY_DIR}/without_caf")

add_library(headway_actors STATIC)
headway_sources(headway_actors .)
target_link_libraries(headway_actors PUBLIC headway_store PRIVATE dep::caf)

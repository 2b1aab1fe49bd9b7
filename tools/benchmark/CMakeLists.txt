add_executable(headway-load)
headway_sources(headway-load .)
target_link_libraries(headway-load PRIVATE headway_http dep::pq)

add_executable(headway-load)
headway_sources(headway-load benchmark .)
target_link_libraries(headway-load PRIVATE headway_http dep::pq)

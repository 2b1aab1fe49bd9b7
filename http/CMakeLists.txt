add_library(headway_http STATIC)
headway_sources(headway_http .)
headway_list(providers providers)
target_link_libraries(headway_http PUBLIC headway_actors dep::json dep::url dep::openssl dep::prometheus)

add_library(headway_store STATIC)
headway_sources(headway_store store . base model backend format backup check)
headway_sources(headway_store backends journal lmdb postgres/**)
target_link_libraries(headway_store
  PUBLIC dep::boost dep::spdlog dep::fmt Threads::Threads
  PRIVATE dep::json dep::lmdbxx dep::lmdb dep::pq dep::lz4 dep::xxhash dep::openssl dep::absl dep::utf8)

# Everything but main(), so that the tests can link it.
add_library(headway_program STATIC)
headway_sources(headway_program settings cli config)
headway_sources(headway_program commands commands demo maintenance terminal)
headway_sources(headway_program server client server worker/**)
headway_list(commands commands/*.cpp)
target_compile_definitions(headway_program PRIVATE HEADWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(headway_program PUBLIC headway_http PRIVATE dep::cli11 dep::toml dep::edit dep::systemd)

add_executable(headway main.cpp)
target_link_libraries(headway PRIVATE headway_program)
# Most of what a request allocates is freed on another thread, which glibc's allocator is slow at.
# AddressSanitizer brings an allocator of its own.
if(NOT HEADWAY_SANITIZED)
  target_link_libraries(headway PRIVATE dep::jemalloc)
endif()

# Everything but main(), so that the tests can link it.
add_library(headway_tools STATIC)
headway_sources(headway_tools cli client commands config demo serve terminal upkeep work)
headway_list(commands commands)
target_compile_definitions(headway_tools PRIVATE HEADWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(headway_tools PUBLIC headway_http PRIVATE dep::cli11 dep::toml dep::edit)

add_executable(headway main.cpp)
target_link_libraries(headway PRIVATE headway_tools)
# Most of what a request allocates is freed on another thread, which glibc's allocator is slow at.
# AddressSanitizer brings an allocator of its own.
string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if(NOT "${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize")
  target_link_libraries(headway PRIVATE dep::jemalloc)
endif()

add_subdirectory(benchmark)

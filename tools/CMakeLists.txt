# Everything but main(), so that the tests can link it.
add_library(headway_tools STATIC)
headway_sources(headway_tools cli client commands config demo serve terminal upkeep work)
headway_list(commands commands)
target_compile_definitions(headway_tools PRIVATE HEADWAY_VERSION="${PROJECT_VERSION}")
target_link_libraries(headway_tools PUBLIC headway_http PRIVATE dep::cli11 dep::toml dep::edit)

add_executable(headway main.cpp)
target_link_libraries(headway PRIVATE headway_tools)

add_subdirectory(benchmark)

headway_tests(durability headway_test_server)
target_compile_definitions(test_durability PRIVATE HEADWAY_DISK_SHIM="$<TARGET_FILE:disk_shim>")
add_dependencies(test_durability disk_shim)

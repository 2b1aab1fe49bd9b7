# Preloaded into the program, and so loaded before any sanitizer's runtime is ready.
add_library(disk_shim MODULE)
headway_sources(disk_shim .)
target_compile_options(disk_shim PRIVATE -fno-sanitize=all)
target_link_options(disk_shim PRIVATE -fno-sanitize=all)

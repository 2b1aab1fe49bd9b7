# How every target is compiled.

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER env "CCACHE_BASEDIR=${PROJECT_SOURCE_DIR}" CCACHE_NOHASHDIR=1 "${CCACHE}")
endif()
# No object names the checkout's folder, so all checkouts share the compiler's cache.
add_compile_options("-ffile-prefix-map=${PROJECT_SOURCE_DIR}/=")

string(TOUPPER "${CMAKE_BUILD_TYPE}" build_type)
if("${CMAKE_CXX_FLAGS} ${CMAKE_CXX_FLAGS_${build_type}}" MATCHES "-fsanitize")
  set(HEADWAY_SANITIZED ON)
endif()

find_program(MOLD mold)
if(MOLD)
  add_link_options(-fuse-ld=mold)
endif()

# Designated initialisers leave fields at their defaults on purpose. GCC takes the local types of the
# files in a group's translation unit for a header's, and misreads how Asio frees a coroutine and how a nested
# aggregate is unwound. Clang objects to what libstdc++ 12 uses inside itself, and to Catch2's `__COUNTER__`.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-mismatched-new-delete;-Wno-maybe-uninitialized>"
                    "$<$<CXX_COMPILER_ID:Clang>:-Wno-deprecated-declarations;-Wno-c2y-extensions>")
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")

# Adds the .cpp files of the given folders to a target. `FOLDER/**` takes those below it too.
#
# A unity build compiles each group as one translation unit, which parses Boost and CAF once instead
# of once per file. File-local names must therefore be unique within a group.
function(headway_sources target group)
  foreach(folder IN LISTS ARGN)
    set(glob GLOB)
    if(folder MATCHES "^(.*)/\\*\\*$")
      set(glob GLOB_RECURSE)
      set(folder "${CMAKE_MATCH_1}")
    endif()
    cmake_path(ABSOLUTE_PATH folder NORMALIZE)
    cmake_path(APPEND folder "*.cpp" OUTPUT_VARIABLE pattern)
    file(${glob} sources CONFIGURE_DEPENDS "${pattern}")
    target_sources(${target} PRIVATE ${sources})
    set_source_files_properties(${sources} PROPERTIES UNITY_GROUP ${group})
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Writes generated/NAME.inc with a line HEADWAY_ENTRY(x) for each file that matches the pattern, where x
# is what its `*` stands for. So adding a file is all it takes to add a provider or a command.
function(headway_list name pattern)
  file(GLOB entries CONFIGURE_DEPENDS RELATIVE "${CMAKE_CURRENT_SOURCE_DIR}" "${pattern}")
  string(REPLACE "*" "(.*)" capture "${pattern}")
  list(TRANSFORM entries REPLACE "^${capture}$" "HEADWAY_ENTRY(\\1)\n")
  list(JOIN entries "" lines)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/${name}.inc" CONTENT "${lines}")
endfunction()

# How every target is compiled.

find_program(CCACHE ccache)
if(CCACHE AND NOT CMAKE_CXX_COMPILER_LAUNCHER)
  set(CMAKE_CXX_COMPILER_LAUNCHER "${CCACHE}")
endif()

# Designated initialisers leave fields at their defaults on purpose. GCC takes the local types of the
# files in a folder's translation unit for a header's, and misreads how Asio frees a coroutine.
add_compile_options(-Wall -Wextra -Wpedantic -Wno-missing-field-initializers
                    "$<$<CXX_COMPILER_ID:GNU>:-Wno-subobject-linkage;-Wno-mismatched-new-delete>")
include_directories("${PROJECT_SOURCE_DIR}" "${PROJECT_BINARY_DIR}/generated")

# Adds the .cpp files of the given folders, and of those below them, to a target.
#
# A unity build compiles each folder as one translation unit, which parses Boost and CAF once instead
# of once per file. File-local names must therefore be unique within a folder.
function(headway_sources target)
  foreach(folder IN LISTS ARGN)
    file(GLOB_RECURSE sources CONFIGURE_DEPENDS RELATIVE "${PROJECT_SOURCE_DIR}"
         "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
    list(FILTER sources EXCLUDE REGEX "/node_modules/")
    foreach(source IN LISTS sources)
      cmake_path(NORMAL_PATH source)
      cmake_path(GET source PARENT_PATH group)
      string(MAKE_C_IDENTIFIER "${group}" group)
      target_sources(${target} PRIVATE "${PROJECT_SOURCE_DIR}/${source}")
      set_source_files_properties("${PROJECT_SOURCE_DIR}/${source}" PROPERTIES UNITY_GROUP ${group})
    endforeach()
  endforeach()
  set_target_properties(${target} PROPERTIES UNITY_BUILD_MODE GROUP)
endfunction()

# Writes generated/NAME.inc with a line HEADWAY_ENTRY(stem) for each .cpp file in a folder, so that
# adding a file there is all it takes to add a provider or a command.
function(headway_list name folder)
  file(GLOB sources CONFIGURE_DEPENDS "${CMAKE_CURRENT_SOURCE_DIR}/${folder}/*.cpp")
  list(TRANSFORM sources REPLACE ".*/(.*)\\.cpp$" "HEADWAY_ENTRY(\\1)\n")
  list(JOIN sources "" entries)
  file(CONFIGURE OUTPUT "${PROJECT_BINARY_DIR}/generated/${name}.inc" CONTENT "${entries}")
endfunction()

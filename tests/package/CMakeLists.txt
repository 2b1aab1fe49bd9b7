# Only an optimised build is ever packaged.
if(CMAKE_BUILD_TYPE STREQUAL Release)
  headway_script_test("package: it works outside the checkout" package_test.py)
endif()

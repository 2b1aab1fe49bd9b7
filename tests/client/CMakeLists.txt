# It tests the client, and so gains nothing from a sanitizer. `npm ci` in tools/client installs what builds that.
if(NOT HEADWAY_SANITIZED)
  add_test(NAME "client: the packed client works with the real server" COMMAND node --test-reporter=spec client.test.js
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
  set_tests_properties("client: the packed client works with the real server" PROPERTIES
                       ENVIRONMENT "HEADWAY=$<TARGET_FILE:headway>" TIMEOUT 300 COST ${long})
endif()

headway_tests(http)
headway_sources(test_http test_wire fuzz json recovery survey webhooks wire)
headway_sources(test_http test_routes api engine inspect metrics)
headway_sources(test_http test_page page ../actors/harness)
target_sources(test_http PRIVATE ../actors/simulation/memory_store.cpp)
target_link_libraries(test_http PRIVATE dep::caf)
target_compile_definitions(test_http PRIVATE HEADWAY_PYTHON="${PYTHON}")
headway_tests_on_postgres(http)

headway_script_test("http: the OpenAPI description is true of the server" openapi/openapi_test.py)

# What follows tests the page and the alerts, and so gains nothing from a sanitizer.
if(NOT HEADWAY_SANITIZED)
  add_test(NAME "http: each alert fires when it should, and only then"
           COMMAND promtool test rules "${CMAKE_CURRENT_SOURCE_DIR}/metrics/alerts_test.yml")

  # `npm ci` in tests/ installs what drives headless Chromium.
  add_test(NAME "http: the console works in a browser" COMMAND node --test-reporter=spec console.test.js
           WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}/console")
  set_tests_properties("http: the console works in a browser" PROPERTIES
                       ENVIRONMENT "HEADWAY=$<TARGET_FILE:headway>" TIMEOUT 600 COST ${long})
endif()

# The browser console, in headless Chromium. `npm ci` in tests/ installs what drives it.
add_test(NAME "console: in the browser" COMMAND node --test-reporter=spec console.test.js
         WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}")
set_tests_properties("console: in the browser" PROPERTIES
                     ENVIRONMENT "HEADWAY=$<TARGET_FILE:headway>" TIMEOUT 600)

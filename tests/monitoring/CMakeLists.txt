headway_tests(monitoring headway_test_server)
add_test(NAME "monitoring: each alert fires when it should, and only then"
         COMMAND promtool test rules "${CMAKE_CURRENT_SOURCE_DIR}/alerts_test.yml")

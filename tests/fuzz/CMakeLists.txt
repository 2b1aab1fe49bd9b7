headway_tests(fuzz headway_http)

headway_tests(hooks headway_http)

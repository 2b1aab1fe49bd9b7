headway_tests(wire headway_http)

headway_tests(json headway_http)

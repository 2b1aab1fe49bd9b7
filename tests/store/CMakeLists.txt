headway_tests(store)

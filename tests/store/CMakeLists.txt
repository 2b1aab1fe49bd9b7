headway_tests(store)
headway_sources(test_store test_store .)
headway_tests_on_postgres(store)

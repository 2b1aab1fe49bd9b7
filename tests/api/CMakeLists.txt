headway_tests(api headway_test_server)
headway_tests_on_postgres(api "~[lmdb]")

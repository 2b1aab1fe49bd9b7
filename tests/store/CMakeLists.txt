headway_tests(store headway_test_server)
headway_tests_on_postgres(store "[every-store]")

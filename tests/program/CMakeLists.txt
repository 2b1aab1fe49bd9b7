headway_tests(program)
headway_sources(test_program test_program ./**)

headway_tests(actors headway_actors dep::caf)

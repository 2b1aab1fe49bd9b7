headway_tests(explain headway_actors)

headway_tests(rules headway_actors)

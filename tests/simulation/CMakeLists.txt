headway_tests(simulation headway_actors dep::caf)
headway_sources(test_simulation ../actors/harness)

headway_script_test("examples: the workers claim, send heartbeats and report" workers_test.py)
headway_script_test("examples: the manual's commands and configurations work" manual_test.py)

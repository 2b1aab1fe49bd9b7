headway_script_test("examples: the workers claim, send heartbeats and report" workers_test.py)

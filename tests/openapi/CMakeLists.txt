headway_script_test("openapi: the description is true of the server" openapi_test.py)

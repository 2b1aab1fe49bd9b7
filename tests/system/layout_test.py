"""The folders form layers: no chain of includes leads from a folder back to it."""

import graphlib
import re
import unittest
from collections import defaultdict

from served import SOURCE


def folder_includes():
    """For each folder of the product, the other folders that it includes."""
    graph = defaultdict(set)
    for top in ("store", "actors", "http", "tools/headway"):
        for file in (SOURCE / top).rglob("*.?pp"):
            folder = str(file.parent.relative_to(SOURCE))
            graph[folder] |= set(re.findall(r'#include "(.*)/[^/]*"', file.read_text())) - {folder}
    return graph


class Layout(unittest.TestCase):
    def test_no_folders_include_each_other(self):
        order = list(graphlib.TopologicalSorter(folder_includes()).static_order())
        self.assertEqual((order[0], order[-1].split("/")[0]), ("store/base", "tools"))

    def test_http_sees_only_the_engine_and_the_rules(self):
        seen = {used for folder, uses in folder_includes().items() if folder.startswith("http") for used in uses}
        self.assertEqual({used for used in seen if re.match("actors/(?!rules)|store/postgres", used)}, set())


if __name__ == "__main__":
    unittest.main()

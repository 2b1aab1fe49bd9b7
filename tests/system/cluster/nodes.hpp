#pragma once

#include <algorithm>
#include <deque>
#include <string>

#include "tests/support/server.hpp"

namespace headway::test {

[[nodiscard]] inline reply readiness(const server& node) {
  return fetch(node.hook_url(), {"GET", "/readyz"});
}

/// Real servers on one new database. The first to start is the active one.
struct nodes {
  explicit nodes(int count, postgres& database = shared_postgres(), const std::string& toml = {})
      : url{database.new_database()} {
    for (int n = 0; n < count; ++n) all.emplace_back(server_options{.toml = toml, .store = url});
  }

  /// Waits until one that is running has the role. None may be frozen.
  server& with_role(std::string_view role) {
    const auto has_it = [&](const server& x) {
      return x.process().running() && readiness(x).text("/role") == role;
    };
    auto found = all.end();
    until([&] { return (found = std::ranges::find_if(all, has_it)) != all.end(); });
    return *found;
  }

  std::string url;
  std::deque<server> all;
};

}  // namespace headway::test

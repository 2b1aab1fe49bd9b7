// Short ways to make the requests that these tests make again and again.
#pragma once

#include <string>
#include <utility>
#include <vector>

#include <fmt/core.h>

#include "tests/support/server.hpp"

namespace headway::test {

inline const std::string webhooks = "/v1/lanes/webhooks";
inline const std::string publications = "/v1/lanes/publications";

/// Such as `409 lease_lost`.
inline std::string problem_in(const reply& answer) {
  return fmt::format("{} {}", answer.status, answer.text("/code"));
}

inline std::vector<std::string> ids_in(const reply& answer) {
  std::vector<std::string> ids;
  const boost::json::value parsed = answer.json();
  for (const auto& each : parsed.at("items").as_array()) ids.emplace_back(each.at("id").as_string());
  return ids;
}

inline reply under_lease(const server& to, const reply& claim, const std::string& action,
                         std::string json = {}) {
  return to.post(
      fmt::format("/v1/lanes/{}/leases/{}/{}", claim.text("/items/0/lane"), claim.text("/lease"), action),
      std::move(json));
}

inline reply finish(const server& to, const reply& claim, const std::string& outcome = "completed") {
  return under_lease(to, claim, "finish", fmt::format(R"({{"outcome":"{}"}})", outcome));
}

/// Completes all that is ready, and returns the ids in the order in which they were handed out.
inline std::vector<std::string> drain(const server& from, const std::string& lane = webhooks) {
  std::vector<std::string> handed;
  for (reply claim; !ids_in(claim = from.post(lane + "/claim")).empty(); finish(from, claim))
    handed.push_back(claim.text("/items/0/id"));
  return handed;
}

}  // namespace headway::test

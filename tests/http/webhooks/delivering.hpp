#pragma once

#include <string>
#include <utility>

#include <catch2/catch.hpp>
#include <fmt/core.h>

#include "http/webhooks/receive.hpp"
#include "http/webhooks/sign.hpp"

namespace headway::http {

inline constexpr time_point noon{std::chrono::seconds{1'700'000'000}};

inline source source_of(const std::string& provider) {
  return {.name = provider,
          .provider = provider,
          .secrets = {provider == "standard" ? "whsec_c2VjcmV0" : "secret"}};
}

inline request sent(const source& to, std::string event, std::string payload,
                    body_format format = body_format::json) {
  return signed_request(to, {std::move(event), "d1", std::move(payload), format}, noon).value();
}

inline delivery accepted(const source& from, const request& message) {
  auto taken = receive(from, message, false, noon);
  if (!taken) FAIL(taken.error().detail);
  return std::move(taken->front());
}

inline delivery accepted(const source& from, std::string event, std::string payload) {
  return accepted(from, sent(from, std::move(event), std::move(payload)));
}

inline refusal_code refused(const source& from, const request& message, time_point now = noon) {
  const auto taken = receive(from, message, false, now);
  REQUIRE(!taken);
  return taken.error().code;
}

inline request without(request message, std::string_view header) {
  REQUIRE(std::erase_if(message.headers, [header](const auto& each) { return each.first == header; }) == 1);
  return message;
}

/// As `ROLE KEY EVENT.ACTION BEFORE>HEAD`.
inline std::string summary(const delivery& taken) {
  const item_facts& facts = taken.facts;
  return fmt::format("{} {} {}.{} {}>{}", name_of(facts.role), taken.key ? taken.key->value : "alone",
                     facts.event, facts.action, facts.before, facts.head);
}

inline std::string github_pull(std::string_view action, std::string_view more = "") {
  return fmt::format(R"({{"action":"{}","before":"a","repository":{{"full_name":"Acme/App"}},"pull_request":)"
                     R"({{{}"number":7,"updated_at":"2023-11-14T22:13:20Z","head":{{"sha":"b"}}}}}})",
                     action, more);
}

}  // namespace headway::http

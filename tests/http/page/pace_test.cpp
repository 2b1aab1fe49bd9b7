#include <catch2/catch.hpp>

#include "http/forges/api_client.hpp"
#include "tests/http/recovery/scripted_forge.hpp"

namespace headway::test {
namespace {

TEST_CASE("writes keep to their pace for each installation, and hold up no read") {
  scripted_forge forge{[](const std::string&) { return http::json_response(200, "{}"); }};
  http::api_client calls{forge.threads.context.get_executor(), {.url = forge.url()}, {}, 2};
  const auto send = [&](std::int64_t installation, const std::optional<std::string>& body) {
    return forge.threads.start(calls.call(body ? "POST" : "GET", "/", {"t", installation}, {}, body)).get();
  };
  const time_point began = wall_time();
  CHECK(send(1, "{}"));
  CHECK(send(1, "{}"));
  CHECK(send(1, "{}").error().until >= began + std::chrono::minutes{1});
  CHECK(send(1, std::nullopt));
  CHECK(send(2, "{}"));
}

}  // namespace
}  // namespace headway::test

// Bounded abuse of the real program on loopback. Honest requests must get through it, and memory must
// stay under the cap that docs/operations.md states.
#include <atomic>
#include <thread>

#include <catch2/catch.hpp>
#include <fmt/core.h>
#include <sys/resource.h>

#include "http/wire/url.hpp"
#include "tests/support/loopback.hpp"
#include "tests/support/server.hpp"

namespace headway::test {
namespace {

constexpr std::size_t kibibyte = 1024;
constexpr std::size_t mebibyte = 1024 * kibibyte;
constexpr std::size_t max_buffered = 96 * mebibyte;

raw_socket socket_to(const std::string& url) {
  return raw_socket{http::parse_url(url)->server.port};
}

std::string forged_head(std::size_t length) {
  return fmt::format(
      "POST /hooks/github HTTP/1.1\r\nHost: test\r\nX-GitHub-Event: push\r\nX-GitHub-Delivery: 1\r\n"
      "X-Hub-Signature-256: sha256=00\r\nContent-Length: {}\r\n\r\n",
      length);
}

std::string raw_claim(std::string_view lane, std::string_view body) {
  return fmt::format(
      "POST /v1/lanes/{}/claim HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {}\r\nContent-Length: "
      "{}\r\n\r\n{}",
      lane, api_token, body.size(), body);
}

/// A server that has handled a request, so that what it takes from now on is due to the load.
class loaded_server {
public:
  explicit loaded_server(std::size_t connections)
      : running{fmt::format("max_connections = {}\nmax_buffered = {}", connections, max_buffered)},
        cap_{max_buffered + connections * 64 * kibibyte} {
    honest_round();
    before_ = peak_memory();
  }

  /// A webhook of a real one's size is taken, handed out and completed.
  void honest_round() {
    std::string event = pull_request{.number = ++rounds_}.json();
    event.append(24 * kibibyte, ' ');
    const reply taken = running.hook(event);
    REQUIRE(taken.status == 202);
    const reply claim = running.post("/v1/lanes/webhooks/claim");
    REQUIRE(claim.text("/items/0/id") == taken.text("/id"));
    REQUIRE(running
                .post("/v1/lanes/webhooks/leases/" + claim.text("/lease") + "/finish",
                      R"({"outcome":"completed"})")
                .status == 200);
  }

  void check_memory() const {
    // A sanitizer keeps what has been freed.
    if (!HEADWAY_SANITIZED) CHECK((peak_memory() - before_) / mebibyte <= cap_ / mebibyte);
  }

  server running;

private:
  std::size_t peak_memory() const {
    const std::string status = read_file(fmt::format("/proc/{}/status", running.process().id()));
    return std::stoul(status.substr(status.find("VmHWM:") + 6)) * kibibyte;
  }

  std::size_t cap_;
  std::size_t before_ = 0;
  std::int64_t rounds_ = 0;
};

/// As many as wanted, if the system lets the test have that many files.
std::size_t sockets_allowed(std::size_t wanted) {
  rlimit files{};
  ::getrlimit(RLIMIT_NOFILE, &files);
  files.rlim_cur = std::min<rlim_t>(files.rlim_max, wanted + 100);
  REQUIRE(::setrlimit(RLIMIT_NOFILE, &files) == 0);
  return files.rlim_cur - 100;
}

TEST_CASE("thousands of idle and slow clients lock nobody out") {
  const std::size_t count = sockets_allowed(3000);
  const std::string opening =
      GENERATE(as<std::string>{}, "", "POST /hooks/github HTTP/1.1\r\nX-Slow: " + std::string(15'000, 'a'),
               forged_head(200 * kibibyte) + std::string(60 * kibibyte, 'a'));
  loaded_server loaded{count / 3};
  std::vector<raw_socket> crowd;
  for (std::size_t n = 0; n < count; ++n) {
    crowd.push_back(socket_to(n % 4 == 0 ? loaded.running.api_url() : loaded.running.hook_url()));
    crowd.back().send(opening);
    if (n % 250 == 249) loaded.honest_round();
  }
  until([&] {
    return std::cmp_greater_equal(std::ranges::count_if(crowd, &raw_socket::closed), count - count / 3);
  });
  loaded.check_memory();
}

TEST_CASE("waiting claims that fill the port do not lock out a report") {
  const server on{"max_connections = 64\n[lanes.webhooks]\n[lanes.idle]"};
  on.push({});
  const reply claim = on.post("/v1/lanes/webhooks/claim");
  std::vector<raw_socket> idle;
  idle.reserve(40);
  for (int n = 0; n < 40; ++n)
    idle.emplace_back(socket_to(on.api_url())).send(raw_claim("idle", R"({"wait_ms":60000})"));
  until([&] { return on.post("/v1/lanes/idle/claim", R"({"wait_ms":1})").status == 503; });
  CHECK(on.post("/v1/lanes/webhooks/leases/" + claim.text("/lease") + "/finish", R"({"outcome":"completed"})")
            .status == 200);
}

TEST_CASE("a claim whose reply has no room leaves nothing leased") {
  const server on{"max_body = '8MiB'\nmax_buffered = '24MiB'"};
  const std::string large = fmt::format(R"({{"payload":"{}"}})", std::string(8 * mebibyte - 100, 'x'));
  for (int n = 0; n < 3; ++n) REQUIRE(on.post("/v1/lanes/webhooks/items", large).status == 202);
  std::vector<raw_socket> slow;
  slow.reserve(2);
  for (int n = 0; n < 2; ++n) {
    slow.emplace_back(socket_to(on.api_url())).send(raw_claim("webhooks", "{}"));
    REQUIRE_THAT(slow.back().read_through("\r\n"), Catch::Contains("200"));
  }
  CHECK(on.post("/v1/lanes/webhooks/claim").status == 503);
  const reply left = on.get("/v1/items?state=pending");
  CHECK(left.text("/items/0/attempts") == "0");
  CHECK(left.text("/items/0/changed_at") == left.text("/items/0/received_at"));
}

TEST_CASE("many bodies of the largest size with bad signatures take no more than max_buffered") {
  constexpr int senders = 12;
  loaded_server loaded{64};
  // Also just under the limit, where the allocator is most tempted to keep what is freed.
  const std::string body(32 * mebibyte - GENERATE(0U, 64U) * kibibyte, 'x');
  std::atomic<int> sending = senders;
  std::vector<std::jthread> crowd(senders);
  for (std::jthread& each : crowd)
    each = std::jthread{[&] {
      for (int round = 0; round < 4; ++round) {
        raw_socket peer = socket_to(loaded.running.hook_url());
        peer.send(forged_head(body.size()));
        peer.send(body);
        peer.read_response();
      }
      --sending;
    }};
  while (sending > 0) loaded.honest_round();

  // Once it is quiet, the same body gets as far as its check.
  raw_socket last = socket_to(loaded.running.hook_url());
  last.send(forged_head(body.size()) + body);
  CHECK_THAT(last.read_response(), Catch::Contains("bad_signature"));
  loaded.check_memory();
}

TEST_CASE("large uploads that stall lock no small request out") {
  loaded_server loaded{64};
  const std::string most(8 * mebibyte - 1, 'x');
  std::vector<raw_socket> crowd;
  for (int n = 0; n < 24; ++n) {
    crowd.push_back(socket_to(loaded.running.hook_url()));
    crowd.back().send(forged_head(most.size() + 1) + most);
    loaded.honest_round();
  }
  loaded.check_memory();
}

TEST_CASE("deep nesting is refused on both ports, and stores nothing") {
  loaded_server loaded{64};
  const std::string deep = GENERATE(as<std::string>{}, std::string(8 * mebibyte, '['),
                                    std::string(129, '[') + std::string(129, ']'));
  CHECK(loaded.running.hook(deep).text("/code") == "invalid_json");
  CHECK(loaded.running.post("/v1/lanes/webhooks/items", R"({"payload":)" + deep + "}").text("/code") ==
        "invalid_json");
  CHECK(loaded.running.get("/v1/lanes/webhooks").number("/totals/queued") == 1);
  loaded.honest_round();
  loaded.check_memory();
}

TEST_CASE("clients that leave during a long poll strand no item and use nothing up") {
  loaded_server loaded{16};
  const std::string body = R"({"wait_ms":60000})";
  const std::string poll = fmt::format(
      "POST /v1/lanes/webhooks/claim HTTP/1.1\r\nHost: test\r\nAuthorization: Bearer {}\r\n"
      "Content-Length: {}\r\n\r\n{}",
      api_token, body.size(), body);
  for (int n = 0; n < 50; ++n) {
    raw_socket peer = socket_to(loaded.running.api_url());
    peer.send(poll);
    if (n % 2 == 0) REQUIRE(loaded.running.get("/v1/lanes/webhooks").status == 200);
    // To the server this is the same as leaving, and the test can see when it has noticed.
    peer.stop_sending();
    REQUIRE_THAT(peer.read_to_close(), Catch::Contains(R"("lease":null)"));
  }
  loaded.honest_round();
}

}  // namespace
}  // namespace headway::test

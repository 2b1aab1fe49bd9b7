#include <catch2/catch.hpp>

#include "http/wire/address.hpp"
#include "http/wire/problem.hpp"
#include "http/wire/url.hpp"

namespace headway::http {
namespace {

TEST_CASE("every refusal survives the trip as a problem document") {
  for (const auto& [code, name] : enumerators<refusal_code>) {
    const auto back = read_problem(problem({code, "a \"quoted\"\n\xFF"}));
    REQUIRE(back);
    CHECK(back->code == code);
    CHECK(back->detail == "a \"quoted\"\n\uFFFD");
  }
  CHECK(problem({refusal_code::damaged, ""}).status == 500);
  CHECK(problem({refusal_code::store_full, ""}).status == 507);
}

TEST_CASE("a reply that is no problem document is described safely") {
  const response proxy{.status = 502, .body = "\x1b[2Jdown\n"};
  CHECK(!read_problem(proxy));
  CHECK(describe(proxy) == "502 Bad Gateway: \\u001b[2Jdown");
  CHECK(describe({.status = 409, .body = R"({"code":"from_the_future","detail":"why"})"}) == "why");
}

TEST_CASE("an address is a host and a port") {
  for (const char* text : {"127.0.0.1:0", "localhost:65535", "[::1]:80"})
    CHECK(to_string(parse_address(text).value()) == text);
  for (const char* text : {"8080", ":8080", "host:", "host:65536", "host:-1", "::1:80", "http://host:80"})
    CHECK(!parse_address(text));
  for (const char* host : {"LocalHost", "127.9.9.9", "::1", "[::1]"}) CHECK(is_loopback(host));
  for (const char* host : {"0.0.0.0", "localhost.example.com", "127.0.0.1.example.com", ""})
    CHECK(!is_loopback(host));
}

TEST_CASE("a URL names the server that it seems to, or is refused") {
  const url named = parse_url("http://10.0.0.1.example.com:8081/a%20b?c=d#e").value();
  CHECK(to_string(named.server) + named.path + named.query == "10.0.0.1.example.com:8081/a%20b?c=d");
  CHECK(parse_url("HTTPS://[::1]").value().server == address{"::1", 443});
  for (const char* url :
       {"localhost:3000", "ftp://host", "http://", "http://a:b@host", "http://host:99999", "http://a b"})
    CHECK(url_fault(url));
}

}  // namespace
}  // namespace headway::http

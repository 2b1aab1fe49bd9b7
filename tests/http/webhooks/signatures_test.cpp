#include "http/base/crypto.hpp"
#include "http/forges/provider.hpp"
#include "store/format/body.hpp"
#include "tests/http/webhooks/delivering.hpp"

namespace headway::http {
namespace {

std::vector<std::string> provider_names() {
  std::vector<std::string> names;
  for (const provider& each : providers()) names.emplace_back(each.name);
  return names;
}

TEST_CASE("signatures are those that the providers publish") {
  const auto header = [](const std::string& provider, std::string secret, webhook hook,
                         std::string_view name) {
    const source to{.provider = provider, .secrets = {std::move(secret)}};
    const request message =
        signed_request(to, std::move(hook), time_point{std::chrono::seconds{1614265330}}).value();
    return std::string{find_header(message.headers, name).value()};
  };
  const std::string secret = "It's a Secret to Everybody";
  CHECK(header("github", secret, {"e", "", "Hello, World!"}, "X-Hub-Signature-256") ==
        "sha256=757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
  CHECK(header("gitea", secret, {"e", "", "Hello, World!", body_format::form}, "X-Gitea-Signature") ==
        "757107ea0eb2509fc211221cce984b8a37570b6d7586c22c46f4379c8b043e17");
  CHECK(header("bitbucket", secret, {"e", "", "Hello World!"}, "X-Hub-Signature") ==
        "sha256=a4771c39fbe90f317c7824e83ddef3caae9cb3d976c214ace1f2937e133263c9");
  for (const char* provider : {"standard", "gitlab"})
    CHECK(header(provider, "whsec_MfKQ9r8GKYqrTwjUPD8ILPZIo2LaLaSw",
                 {"e", "msg_p5jXN8AQM9LWM0D4loKWxJek", R"({"test": 2432232314})"},
                 "webhook-signature") == "v1,g0hM9SsE+OTPJTGt/tmIKtSyZlE3uFJELVlNIOLJ1OE=");
}

TEST_CASE("every provider takes any of its secrets, and nothing else") {
  source from = source_of(GENERATE(from_range(provider_names())));
  CAPTURE(from.provider);
  const request message = sent(from, "e", R"({"id": "d1"})", GENERATE(body_format::json, body_format::form));
  const std::string secret = from.secrets.front();

  from.secrets = {"whsec_b3RoZXI=", secret};
  CHECK(accepted(from, message).facts.delivery_id == "d1");
  from.secrets.pop_back();
  CHECK(refused(from, message) == refusal_code::bad_signature);
  from.secrets.clear();
  CHECK(refused(from, message) == refusal_code::bad_signature);

  const request bare = sent(from, "e", "{}");
  from.secrets = {secret};
  CHECK(refused(from, bare) == refusal_code::bad_signature);
  CHECK(receive(from, bare, true, noon));
}

TEST_CASE("a changed body is refused before it is parsed") {
  source from = source_of(GENERATE(from_range(provider_names())));
  from.secrets = {"whsec_c2VjcmV0"};
  request message = sent(from, "e", "{}");
  message.body = "not JSON";
  // Azure DevOps sends a password, and signs nothing.
  if (from.provider != "azure-devops") CHECK(refused(from, message) == refusal_code::bad_signature);
  CHECK(refused(from, sent(from, "e", "not JSON")) == refusal_code::invalid_json);
}

TEST_CASE("a Standard Webhook is good for five minutes either way") {
  const source from = source_of("standard");
  const request message = sent(from, "", "{}");
  for (const int side : {-1, 1}) {
    CHECK(receive(from, message, false, noon + side * std::chrono::seconds{300}));
    CHECK(refused(from, message, noon + side * std::chrono::seconds{301}) == refusal_code::bad_signature);
  }
}

TEST_CASE("no secret is stored, and what is forwarded a day later passes the same check") {
  source from = source_of(GENERATE(from_range(provider_names())));
  if (GENERATE(false, true)) from.secrets = {"whsec_c2VjcmV0"};
  CAPTURE(from.provider, from.secrets);
  request message = sent(from, "e", R"({"a":"b c"})", GENERATE(body_format::json, body_format::form));
  for (const char* name : {"Authorization", "Cookie"})
    message.headers.emplace_back(name, from.secrets.front());

  const body stored = unpack_body(*accepted(from, message).body.record);
  CHECK(stored.bytes == message.body);
  for (const auto& [name, value] : stored.headers) CHECK(!value.contains(from.secrets.front()));

  const time_point later = noon + std::chrono::days{1};
  const auto again =
      receive(from, {.headers = forwarding_headers(from, stored, later), .body = stored.bytes}, false, later);
  REQUIRE(again);
  CHECK(again->front().facts == accepted(from, message).facts);
}

TEST_CASE("secrets are the same only if every byte is") {
  CHECK(same_secret("token", "token"));
  for (const char* other : {"", "toke", "tokeN", "token "}) CHECK(!same_secret("token", other));
}

TEST_CASE("base64 reads with or without its padding") {
  for (const std::string_view bytes : {"", "a", "ab", "abc", "\xff\xfe\xfd\xfc"}) {
    std::string text = to_base64(bytes);
    CHECK(from_base64(text) == bytes);
    std::erase(text, '=');
    CHECK(from_base64(text) == bytes);
  }
  for (const char* text : {"a", "a b c", "YQ=a", "YWJ!"}) CHECK(!from_base64(text));
}

}  // namespace
}  // namespace headway::http

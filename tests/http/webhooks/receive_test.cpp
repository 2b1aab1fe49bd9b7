#include "http/json/payload.hpp"
#include "store/base/text.hpp"
#include "store/format/body.hpp"
#include "tests/http/webhooks/delivering.hpp"

namespace headway::http {
namespace {

TEST_CASE("a source's lists decide an event's role and lane, and whether it is kept") {
  source from = source_of("github");
  from.replaceable = {{"pull_request.ready_for_review"}};
  from.barriers = {"pull_request.edited"};
  from.ignore = {"star", "pull_request.labeled"};
  from.routes = {{{"pull_request.edited"}, {{"first"}}}, {{"pull_request"}, {{"second"}}}};
  const auto pull = [&from](std::string_view action) {
    return accepted(from, "pull_request", github_pull(action));
  };

  CHECK(pull("ready_for_review").facts.role == item_role::replaceable);
  CHECK(pull("synchronize").facts.role == item_role::plain);
  CHECK(pull("closed").facts.role == item_role::closing);
  CHECK(pull("edited").facts.role == item_role::barrier);
  CHECK(pull("edited").lane.value == "first");
  CHECK(pull("closed").lane.value == "second");
  CHECK(accepted(from, "fork", "{}").lane.value == "webhooks");
  CHECK(pull("labeled").ignored);
  CHECK(accepted(from, "star", R"({"action":"created"})").ignored);
  CHECK(accepted(from, "ping", "{}").ignored);
  CHECK(!pull("unlabeled").ignored);
}

TEST_CASE("for a bot that ignores drafts, a draft's push covers nothing") {
  source from = source_of("github");
  const auto role = [&from](std::string_view action, std::string_view draft) {
    return accepted(from, "pull_request", github_pull(action, draft)).facts.role;
  };
  CHECK(role("synchronize", R"("draft":true,)") == item_role::replaceable);
  from.drafts = draft_role::plain;
  CHECK(role("synchronize", R"("draft":true,)") == item_role::plain);
  CHECK(role("synchronize", R"("draft":false,)") == item_role::replaceable);
  CHECK(role("closed", R"("draft":true,)") == item_role::closing);
}

TEST_CASE("JSON that lacks the expected fields stands alone, and is not lost") {
  const auto [provider, event] =
      GENERATE(table<std::string, std::string>({{"github", "pull_request"},
                                                {"github", "push"},
                                                {"gitea", "pull_request"},
                                                {"gitlab", "merge_request"},
                                                {"bitbucket", "pullrequest:created"},
                                                {"bitbucket", "repo:push"},
                                                {"standard", "e"}}));
  source from = source_of(provider);
  from.replaceable = {{"pull_request", "push", "merge_request", "pullrequest", "repo"}};
  const char* const mistyped =
      R"({"repository":{"full_name":"a/b"},"pull_request":{"number":1e99},"pullrequest":[],)"
      R"("object_attributes":3,"push":{"changes":[null]}})";
  for (const char* payload :
       {"null", "[]", "7", R"({"action":"opened","pull_request":{"number":7}})", mistyped}) {
    const delivery taken = accepted(from, event, payload);
    CHECK(!taken.key);
    CHECK(taken.facts.role == item_role::plain);
    CHECK(unpack_body(*taken.body.record).bytes == payload);
  }
}

TEST_CASE("an over-long key or delivery id is shortened, and stays unique") {
  const source from = source_of("github");
  std::string ref = GENERATE("refs/heads/", "refs/heads/x");
  while (ref.size() < 2000) ref += "é";
  const auto push = [&](const std::string& end) {
    const std::string payload =
        fmt::format(R"({{"ref":"{}{}","repository":{{"full_name":"a/b"}}}})", ref, end);
    return accepted(from, signed_request(from, {"push", ref + end, payload}, noon).value());
  };
  const delivery first = push("1");
  CHECK(first.key->value.size() <= 1024);
  CHECK(first.key->value == valid_utf8(first.key->value));
  CHECK(first.facts.delivery_id.size() <= 256);
  CHECK(first.key == push("1").key);
  CHECK(first.key != push("2").key);
  CHECK(first.facts.delivery_id != push("2").facts.delivery_id);
}

TEST_CASE("a worker gets the JSON of a body, whichever way it came") {
  const source from = source_of("github");
  const std::string json = R"({"text":"a+b & ü=%41 \ud83d","id":123456789012345678901234567890})";
  const request message =
      sent(from, "e", GENERATE("", "\xEF\xBB\xBF") + json, GENERATE(body_format::json, body_format::form));
  CHECK(payload_of(unpack_body(*accepted(from, message).body.record)) == json);
}

TEST_CASE("a form is read as browsers read it") {
  CHECK(form_payload("a=1&xpayload=2&payload=b+c%26%c3%A9%zz%4&d=3") == "b c&é%zz%4");
  CHECK(form_payload("payload=%41") == "A");
  CHECK(!form_payload("xpayload=1"));
}

TEST_CASE("JSON that curl calls a form is still JSON") {
  const source from = source_of("github");
  request message = without(sent(from, "pull_request", github_pull("opened")), "Content-Type");
  message.headers.emplace_back("content-type", "application/x-www-form-urlencoded");
  CHECK(accepted(from, message).key->value == "github:acme/app#7");
}

TEST_CASE("a webhook without its event or its id is refused") {
  const auto [provider, header] =
      GENERATE(table<std::string, std::string>({{"github", "X-GitHub-Event"},
                                                {"github", "X-GitHub-Delivery"},
                                                {"gitea", "X-Gitea-Event"},
                                                {"gitlab", "X-Gitlab-Event"},
                                                {"bitbucket", "X-Request-UUID"}}));
  const source from = source_of(provider);
  CHECK(refused(from, without(sent(from, "e", "{}"), header)) == refusal_code::missing_header);
}

}  // namespace
}  // namespace headway::http

// What a command needs of its webhook: its lock, an id that a replay keeps, and whether it came after a
// close.
#include <catch2/catch.hpp>

#include "http/webhooks/inbox.hpp"
#include "store/open.hpp"
#include "tests/http/webhooks/delivering.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::http {
namespace {

source with_effects(const std::string& provider, rule_effects sets) {
  source made = source_of(provider);
  made.shaping = std::make_shared<shaping_book>(
      shaping_book{{made.lanes.front(), {.event_rules = {{.name = "all", .sets = std::move(sets)}}}}});
  return made;
}

TEST_CASE("a comment says on every forge whether its pull request is closed") {
  const auto [provider, event, open, closed, payload] =
      GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
          {"github", "issue_comment", "open", "closed",
           R"({"comment":{},"issue":{"pull_request":{},"state":"STATE"}})"},
          {"github", "pull_request_review", "open", "closed",
           R"({"review":{},"pull_request":{"state":"STATE"}})"},
          {"gitea", "pull_request_comment", "open", "closed",
           R"({"comment":{},"pull_request":{"state":"STATE"}})"},
          {"gitlab", "note", "opened", "merged",
           R"({"object_attributes":{},"merge_request":{"iid":7,"state":"STATE"}})"},
          {"bitbucket", "pullrequest.comment_created", "OPEN", "MERGED",
           R"({"comment":{},"pullrequest":{"state":"STATE"}})"},
          {"bitbucket-dc", "pr.comment.added", "OPEN", "DECLINED",
           R"({"comment":{},"pullRequest":{"state":"STATE"}})"},
          {"azure-devops", "ms.vss-code.git-pullrequest-comment-event", "active", "completed",
           R"({"id":"1","eventType":"ms.vss-code.git-pullrequest-comment-event",
               "resource":{"comment":{},"pullRequest":{"pullRequestId":7,"status":"STATE"}}})"},
      }));
  CAPTURE(provider, event);
  for (const std::string& state : {open, closed}) {
    const std::string body = std::string{payload}.replace(payload.find("STATE"), 5, state);
    CHECK(accepted(source_of(provider), event, body).facts.closed == (state == closed));
  }
}

TEST_CASE("neither a closed issue's comment nor the close itself is a command after a close") {
  const source from = with_effects("github", {.role = item_role::barrier});
  CHECK_FALSE(accepted(from, "issue_comment", R"({"comment":{},"issue":{"number":7,"state":"closed"}})")
                  .facts.closed);
  CHECK_FALSE(accepted(from, "pull_request", github_pull("closed", R"("state":"closed",)")).facts.closed);
  CHECK(accepted(from, "pull_request", github_pull("labeled", R"("state":"closed",)")).facts.closed);
}

TEST_CASE("a lock is filled in from the event, or names the part that it lacks") {
  const source from =
      with_effects("github", {.lock = text_template::parse("{repository}:{base}", true).value()});
  const auto into = [&](const std::string& base) {
    return accepted(from, "pull_request",
                    github_pull("opened", fmt::format(R"("base":{{"ref":"{}"}},)", base)))
        .facts;
  };
  CHECK(into("main").lock == "acme/app:main");
  CHECK(into("").lock_lacks == "base");
  CHECK(into(std::string(250, 'a')).lock.size() == max_name_size);
  CHECK(into(std::string(250, 'a') + '1').lock != into(std::string(250, 'a') + '2').lock);
}

TEST_CASE("a lock stays the same when its repository is renamed") {
  const test::temp_folder folder;
  const auto disk = store::open({folder.path(), 1U << 26U});
  repository_names names{store::view{*disk}};
  source from =
      with_effects("github", {.lock = text_template::parse("{repository}:{number}, {key}.", true).value()});
  const auto lock_of = [&](int id, const std::string& name) {
    const std::string payload = fmt::format(
        R"({{"action":"opened","repository":{{"id":{},"full_name":"{}"}},"pull_request":{{"number":7}}}})",
        id, name);
    delivery made = accepted(from, "pull_request", payload);
    follow_repository(names, made);
    return made.facts.lock;
  };
  CHECK(lock_of(1, "Acme/App") == "acme/app:7, github:acme/app#7.");
  CHECK(lock_of(1, "acme/shop") == "acme/app:7, github:acme/app#7.");
  CHECK(lock_of(2, "acme/app") == "acme/app~2:7, github:acme/app~2#7.");

  from = with_effects("github", {.key = text_template::parse("deploy", false).value(),
                                 .lock = text_template::parse("{repository}", true).value()});
  CHECK(lock_of(1, "acme/shop") == "acme/app");
}

TEST_CASE("Gitea's replay of a once item is a redelivery") {
  const source from = with_effects("gitea", {.once = true});
  const auto id_of = [&](std::string delivery_id, std::string payload) {
    const auto message =
        signed_request(from, {"pull_request_comment", std::move(delivery_id), std::move(payload)}, noon);
    return accepted(from, message.value()).facts.delivery_id;
  };
  CHECK(id_of("first", R"({"comment":{"id":1}})") == id_of("replay", R"({"comment":{"id":1}})"));
  CHECK(id_of("first", R"({"comment":{"id":1}})") != id_of("second", R"({"comment":{"id":2}})"));
}

}  // namespace
}  // namespace headway::http

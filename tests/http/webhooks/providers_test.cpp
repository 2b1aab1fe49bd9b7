#include "tests/http/webhooks/delivering.hpp"

namespace headway::http {
namespace {

constexpr item_version at_noon = timestamp{1'700'000'000};

std::string gitlab_request(std::string_view attributes, std::string_view time = "2023-11-14 22:13:20 UTC") {
  return fmt::format(R"({{"object_kind":"merge_request","project":{{"path_with_namespace":"Acme/Team/App"}},)"
                     R"("object_attributes":{{"iid":7,"last_commit":{{"id":"b"}},"updated_at":"{}",{}}}}})",
                     time, attributes);
}

TEST_CASE("GitHub's pushes to a pull request are replaceable, and its other events are not") {
  const source from = source_of("github");
  const auto pull = [&from](std::string_view action) { return accepted(from, "", github_pull(action)); };
  CHECK(summary(pull("synchronize")) == "replaceable github:acme/app#7 pull_request.synchronize a>b");
  CHECK(summary(pull("opened")) == "replaceable github:acme/app#7 pull_request.opened >b");
  CHECK(summary(pull("closed")) == "closing github:acme/app#7 pull_request.closed >b");
  CHECK(summary(pull("labeled")) == "plain github:acme/app#7 pull_request.labeled >b");
  CHECK(summary(accepted(from, "pull_request_review", github_pull("opened"))) ==
        "plain github:acme/app#7 pull_request_review.opened >b");
  CHECK(summary(accepted(
            from, "",
            R"({"action":"created","issue":{"number":7},"comment":{},"repository":{"full_name":"a/b"}})")) ==
        "plain github:a/b#7 issue_comment.created >");

  const delivery reopened = pull("reopened");
  item_facts expected{item_role::replaceable,
                      "github",
                      "d1",
                      "pull_request",
                      "reopened",
                      "Acme/App",
                      7,
                      at_noon,
                      "b",
                      "",
                      true};
  expected.tells_state = true;
  expected.origin = head_origin::own;
  CHECK(reopened.facts == expected);
  CHECK(reopened.reopens_completed);
}

TEST_CASE("pushes coalesce where they are listed, but never a tag's") {
  source from = source_of(GENERATE("github", "gitea", "gitlab"));
  from.name = "s";
  const auto push = [&from](std::string_view ref, std::string_view after) {
    return accepted(
        from, "push",
        fmt::format(
            R"({{"ref":"refs/{}","before":"a","after":"{}","project":{{"path_with_namespace":"A/B"}},)"
            R"("repository":{{"full_name":"A/B","pushed_at":1700000000}}}})",
            ref, after));
  };
  CHECK(summary(push("heads/Main", "b")) == "plain s:a/b@refs/heads/Main push. a>b");
  from.replaceable = {{"push"}};
  CHECK(summary(push("heads/Main", "b")) == "replaceable s:a/b@refs/heads/Main push. a>b");
  CHECK(summary(push("heads/Main", "0000")) == "closing s:a/b@refs/heads/Main push. a>");
  CHECK(summary(push("tags/v1", "b")) == "plain s:a/b@refs/tags/v1 push. a>b");
  if (from.provider == "github") CHECK(push("heads/Main", "b").facts.version == at_noon);
}

TEST_CASE("a GitLab update is replaceable only if it changed the code") {
  source from = source_of("gitlab");
  if (GENERATE(false, true)) from.replaceable = {{"merge_request.open", "merge_request.update"}};
  const auto read = [&from](std::string_view attributes) {
    return summary(accepted(from, "", gitlab_request(attributes)));
  };
  CHECK(read(R"("action":"update","oldrev":"a")") ==
        "replaceable gitlab:acme/team/app#7 merge_request.update a>b");
  CHECK(read(R"("action":"update")") == "plain gitlab:acme/team/app#7 merge_request.update >b");
  CHECK(read(R"("action":"open")") == "replaceable gitlab:acme/team/app#7 merge_request.open >b");
  CHECK(read(R"("action":"merge")") == "closing gitlab:acme/team/app#7 merge_request.merge >b");
  CHECK(read(R"("action":"approved")") == "plain gitlab:acme/team/app#7 merge_request.approved >b");
}

TEST_CASE("every spelling of GitLab's times is read") {
  for (const char* time : {"2023-11-14T22:13:20Z", "2023-11-14T22:13:20.000Z", "2023-11-15T00:13:20+02:00",
                           "2023-11-14 22:13:20 UTC", "2023-11-15 00:13:20 +0200"})
    CHECK(accepted(source_of("gitlab"), "", gitlab_request(R"("action":"open")", time)).facts.version ==
          at_noon);
}

TEST_CASE("an old GitLab's webhooks have no id, and a note joins its merge request") {
  const source from = source_of("gitlab");
  request message = sent(
      from, "",
      R"({"object_kind":"note","project":{"path_with_namespace":"a/b"},"object_attributes":{},"merge_request":{"iid":7}})");
  CHECK(find_header(message.headers, "X-Gitlab-Event") == "Note Hook");
  message = without(without(message, "Idempotency-Key"), "webhook-id");
  message.headers.emplace_back("X-Gitlab-Event-UUID", "shared");
  const delivery taken = accepted(from, message);
  CHECK(summary(taken) == "plain gitlab:a/b#7 note. >");
  CHECK(taken.facts.delivery_id.empty());
}

TEST_CASE("Gitea's and Forgejo's pushes are called synchronized") {
  const source from = source_of("gitea");
  request message = sent(from, "", github_pull("synchronized"));
  CHECK(find_header(message.headers, "X-Gitea-Event-Type") == "pull_request_sync");
  if (GENERATE(false, true))
    for (auto& [name, value] : message.headers)
      if (name.starts_with("X-Gitea-")) name.replace(2, 5, "Forgejo");
  const delivery taken = accepted(from, message);
  CHECK(summary(taken) == "replaceable gitea:acme/app#7 pull_request.synchronized a>b");
  CHECK(!taken.reopens_completed);
}

TEST_CASE("Bitbucket's updates are replaceable") {
  const auto pull = [](std::string event, std::string_view state) {
    return accepted(
        source_of("bitbucket"), std::move(event),
        fmt::format(
            R"({{"repository":{{"full_name":"a/b"}},"pullrequest":{{"id":7,"state":"{}",)"
            R"("updated_on":"2023-11-14T22:13:20.000123+00:00","source":{{"commit":{{"hash":"b"}}}}}}}})",
            state));
  };
  CHECK(summary(pull("", "OPEN")) == "replaceable bitbucket:a/b#7 pullrequest.updated >b");
  CHECK(summary(pull("", "MERGED")) == "closing bitbucket:a/b#7 pullrequest.fulfilled >b");
  CHECK(summary(pull("pullrequest:updated", "MERGED")) ==
        "replaceable bitbucket:a/b#7 pullrequest.updated >b");
  CHECK(summary(pull("pullrequest:comment_created", "OPEN")) ==
        "plain bitbucket:a/b#7 pullrequest.comment_created >b");
  CHECK(pull("", "OPEN").facts.version == item_version{timestamp{1'700'000'000, 123'000}});
}

TEST_CASE("a Bitbucket push of several refs is that of its branch") {
  source from = source_of("bitbucket");
  from.replaceable = {{"repo.push"}};
  const std::string change =
      R"({"old":{"target":{"hash":"a"}},"new":{"type":"branch","name":"main","target":{"hash":"b"}}})";
  const std::string tag = R"({"old":null,"new":{"type":"tag","name":"v1","target":{"hash":"b"}}})";
  const auto push = [&from](const std::string& changes) {
    return summary(
        accepted(from, "", R"({"repository":{"full_name":"a/b"},"push":{"changes":[)" + changes + "]}}"));
  };
  CHECK(push(change) == "replaceable bitbucket:a/b@refs/heads/main repo.push a>b");
  CHECK(push(tag + "," + change) == "replaceable bitbucket:a/b@refs/heads/main repo.push a>b");
  CHECK(push(tag + "," + tag) == "plain alone repo.push >");
}

TEST_CASE("a standard sender's facts are where the pointers say") {
  source from = source_of("standard");
  from.pointers = {.key = "/data/id", .version = "/data/at", .head = "/data/sha"};
  if (GENERATE(false, true)) from.replaceable = {{"site.built"}};
  const auto read = [&from](const std::string& data) {
    return accepted(from, "", R"({"type":"site.built","data":{)" + data + "}}");
  };
  CHECK(summary(read(R"("id":"Docs","at":41,"sha":"b")")) == "replaceable standard:Docs site.built. >b");
  CHECK(read(R"("id":"docs","at":41)").facts.version == item_version{std::int64_t{41}});
  CHECK(read(R"("id":"docs","at":"2023-11-14T22:13:20Z")").facts.version == at_noon);
  CHECK(summary(read(R"("id":98765432109876543210,"at":"soon")")) ==
        "plain standard:98765432109876543210 site.built. >");
  CHECK(summary(read(R"("at":41)")) == "plain alone site.built. >");
}

}  // namespace
}  // namespace headway::http

// What real forges send, beyond a pull request's plain push.
#include <catch2/catch.hpp>

#include "tests/http/webhooks/delivering.hpp"

namespace headway::http {
namespace {

source listing(const std::string& provider, event_list replaceable) {
  source from = source_of(provider);
  from.replaceable = std::move(replaceable);
  return from;
}

std::string in_repository(std::string_view members) {
  return fmt::format(
      R"({{"repository":{{"id":4,"uuid":"u","full_name":"a/b"}},"project":{{"id":4,"path_with_namespace":"a/b"}},{}}})",
      members);
}

TEST_CASE("a branch's deletion closes it if its pushes are replaceable") {
  const auto [provider, event, members, expected] =
      GENERATE(table<std::string, std::string, std::string, std::string>({
          {"github", "push", R"("ref":"refs/heads/x","before":"a","after":"0000")", "push. a>"},
          {"gitlab", "push", R"("ref":"refs/heads/x","before":"a","after":"0000")", "push. a>"},
          {"gitea", "delete", R"("ref":"x","ref_type":"branch")", "delete. >"},
          {"bitbucket", "repo.push",
           R"("push":{"changes":[{"new":null,"old":{"type":"branch","name":"x","target":{"hash":"a"}}}]})",
           "repo.push a>"},
      }));
  const std::string rest = fmt::format(" {}:a/b@refs/heads/x {}", provider, expected);
  source from = listing(provider, {"push", "repo.push"});
  from.routes = {{{"push", "repo.push"}, {{"deploys"}}}};
  const delivery taken = accepted(from, event, in_repository(members));
  CHECK(summary(taken) == "closing" + rest);
  CHECK(taken.lane.value == "deploys");
  CHECK(summary(accepted(source_of(provider), event, in_repository(members))) == "plain" + rest);
}

TEST_CASE("an update says whether its pull request is closed") {
  const auto [provider, event, members] = GENERATE(table<std::string, std::string, std::string>({
      {"github", "pull_request",
       R"("action":"synchronize","pull_request":{"number":7,"state":"closed","head":{"sha":"b"}})"},
      {"gitea", "pull_request",
       R"("action":"synchronized","pull_request":{"number":7,"state":"closed","head":{"sha":"b"}})"},
      {"gitlab", "merge_request",
       R"("object_attributes":{"iid":7,"action":"update","oldrev":"a","state":"merged","last_commit":{"id":"b"}})"},
      {"bitbucket", "pullrequest.updated",
       R"("pullrequest":{"id":7,"state":"DECLINED","source":{"commit":{"hash":"b"}}})"},
  }));
  const item_facts facts = accepted(source_of(provider), event, in_repository(members)).facts;
  CHECK(std::tuple{facts.role, facts.push, facts.closed} == std::tuple{item_role::replaceable, true, true});
  CHECK(facts.time_lags == (provider == "gitea"));
}

TEST_CASE("on Bitbucket only a state that is known to be closed closes") {
  const std::string state = GENERATE("DRAFT", "QUEUED");
  const std::string pull = fmt::format(R"({{"id":7,"state":"{}"}})", state);
  CHECK(!accepted(source_of("bitbucket"), "pullrequest.updated", in_repository(R"("pullrequest":)" + pull))
             .facts.closed);
  CHECK(!accepted(source_of("bitbucket-dc"), "pr.modified", in_repository(R"("pullRequest":)" + pull))
             .facts.closed);
}

TEST_CASE("a change of base names the old one") {
  const auto [provider, event, members] = GENERATE(table<std::string, std::string, std::string>({
      {"github", "pull_request", R"("changes":{"base":{"ref":{"from":"old"}}})"},
      {"gitea", "pull_request", R"("changes":{"ref":{"from":"old"}})"},
      {"gitlab", "merge_request", R"("object_attributes":{},"changes":{"target_branch":{"previous":"old"}})"},
      {"bitbucket-dc", "pr.modified", R"("pullRequest":{},"previousTarget":{"displayId":"old"})"},
  }));
  CHECK(accepted(source_of(provider), event, in_repository(members)).facts.base_before == "old");
}

TEST_CASE("a job that waits for an approval is held") {
  const auto [provider, event, members] = GENERATE(table<std::string, std::string, std::string>({
      {"github", "workflow_job", R"("workflow_job":{"id":3,"status":"waiting"})"},
      {"gitlab", "build", R"("build_id":3,"build_status":"manual")"},
  }));
  CHECK(accepted(source_of(provider), event, in_repository(members)).facts.stage == run_stage::held);
}

TEST_CASE("marking as ready is replaceable where drafts are plain") {
  const auto [provider, event, members] = GENERATE(table<std::string, std::string, std::string>({
      {"github", "pull_request",
       R"("action":"ready_for_review","pull_request":{"number":7,"head":{"sha":"b"}})"},
      {"gitea", "pull_request",
       R"("action":"edited","changes":{"title":{"from":"[WIP] x"}},"pull_request":{"number":7,"title":"x","head":{"sha":"b"}})"},
      {"gitlab", "merge_request",
       R"("changes":{"draft":{"previous":true}},"object_attributes":{"iid":7,"action":"update","last_commit":{"id":"b"}})"},
  }));
  source from = source_of(provider);
  CHECK(accepted(from, event, in_repository(members)).facts.role == item_role::plain);
  from.drafts = draft_role::plain;
  CHECK(accepted(from, event, in_repository(members)).facts.role == item_role::replaceable);
}

TEST_CASE("a comment has its own time as its version") {
  const auto [provider, event, members] = GENERATE(table<std::string, std::string, std::string>({
      {"github", "issue_comment",
       R"("action":"created","issue":{"number":7,"updated_at":"1970-01-01T00:00:30Z"},"comment":{"created_at":"1970-01-01T00:00:20Z"})"},
      {"gitlab", "note",
       R"("merge_request":{"iid":7},"object_attributes":{"updated_at":"1970-01-01T00:00:30Z","created_at":"1970-01-01 00:00:20 UTC"})"},
      {"bitbucket", "pullrequest.comment_created",
       R"("pullrequest":{"id":7,"updated_on":"1970-01-01T00:00:30Z"},"comment":{"created_on":"1970-01-01T00:00:20Z"})"},
  }));
  CHECK(accepted(source_of(provider), event, in_repository(members)).facts.version ==
        item_version{timestamp{20}});
}

TEST_CASE("a check is a plain item of the one pull request that it names, or coalesces by its own subject") {
  const auto [provider, event, members, plain,
              own] = GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
      {"github", "check_run",
       R"("check_run":{"id":3,"status":"completed","pull_requests":[{"number":7},{"number":1,"base":{"repo":{"id":5}}}]})",
       "github:a/b#7", "@check_run/3"},
      {"github", "workflow_run",
       R"("workflow_run":{"id":3,"status":"completed","pull_requests":[{"number":7},{"number":8}]})", "alone",
       "@workflow_run/3"},
      {"gitea", "workflow_job", R"("workflow_job":{"id":3,"status":"completed"})", "alone",
       "@workflow_job/3"},
      {"github", "status", R"("sha":"b","context":"lint","state":"success")", "alone", "@status/b/lint"},
      {"github", "merge_group", R"("action":"destroyed","merge_group":{"head_sha":"b"})", "alone",
       "@merge_group/b"},
      {"gitlab", "pipeline",
       R"("object_attributes":{"id":3,"iid":9,"status":"failed"},"merge_request":{"iid":7})", "gitlab:a/b#7",
       "@pipeline/3"},
      {"gitlab", "pipeline", R"("object_attributes":{"id":3,"status":"failed"},"merge_request":null)",
       "alone", "@pipeline/3"},
      {"gitlab", "build", R"("object_kind":"build","build_id":3,"build_status":"success")", "alone",
       "@build/3"},
  }));
  CHECK_THAT(summary(accepted(source_of(provider), event, in_repository(members))),
             Catch::StartsWith("plain " + plain + ' '));
  const delivery listed = accepted(listing(provider, {event}), event, in_repository(members));
  CHECK_THAT(summary(listed), Catch::StartsWith(fmt::format("replaceable {}:a/b{} ", provider, own)));
  CHECK(listed.facts.stage == run_stage::ended);
}

TEST_CASE("a fact is read where it is unambiguous, and otherwise the item runs and says what it lacks") {
  const auto read = [](std::string_view pull) {
    const delivery taken =
        accepted(source_of("github"), "pull_request",
                 in_repository(fmt::format(R"("action":"opened","pull_request":{{{}}})", pull)));
    return fmt::format("{} {}", summary(taken), taken.facts.lacks ? name_of(*taken.facts.lacks) : "whole");
  };
  for (const char* number : {"7", "\"7\"", "7.0"})
    CHECK(read(fmt::format(R"("number":{},"head":{{"sha":"b"}})", number)) ==
          "replaceable github:a/b#7 pull_request.opened >b whole");
  CHECK(read(R"("number":7.5,"head":{"sha":"b"})") == "plain alone pull_request.opened >b number");
  CHECK(read(R"("number":7)") == "plain github:a/b#7 pull_request.opened > head");
  CHECK(read(R"("number":7,"head":{"sha":"b"},"updated_at":"noon")") ==
        "plain github:a/b#7 pull_request.opened >b time");
}

TEST_CASE("a fact of any length is cut to its limit") {
  const std::string text(200'000, 'x');
  const delivery taken = accepted(
      source_of("github"), "pull_request",
      fmt::format(
          R"({{"action":"{0}","repository":{{"full_name":"{0}"}},"pull_request":{{"number":7,"head":{{"sha":"{0}","ref":"{0}"}}}}}})",
          text));
  CHECK(taken.facts.head.size() + taken.facts.action.size() == 2 * max_name_size);
  CHECK(taken.facts.repository.size() + taken.facts.ref.size() == 2 * max_lineage_key_size);
}

}  // namespace
}  // namespace headway::http

#include <catch2/catch.hpp>

#include "tests/support/server.hpp"

namespace headway::test {
namespace {

using Catch::Contains;

TEST_CASE("check-config says what a server would do, shows no secret and writes nothing") {
  const temp_folder folder;
  write_file(folder.path() / "a.toml",
             "api_token = 'hunter2'\n[lanes.webhooks.forward]\nurl = 'http://bot/hunter2'");
  const run_result good = run_headway({"check-config", "--config", "a.toml"}, {.folder = folder.path()});
  CHECK(good.status == 0);
  CHECK_THAT(good.out,
             Contains("forwards to http://bot,") && Contains("github.secret") && !Contains("hunter2"));
  CHECK(!std::filesystem::exists(folder.path() / "headway-data"));

  const run_result bad = run_headway({"check-config", "b.toml"}, {.folder = folder.path()});
  CHECK(bad.status == 1);
  CHECK_THAT(bad.err, Contains("cannot read b.toml"));
}

TEST_CASE("check-config warns of what is allowed, but is probably a mistake") {
  const auto [toml, warning] = GENERATE(table<std::string, std::string>({
      {"[sources.a]\nsecret = 's'\nreplaceable = ['pull_request.synchronized']",
       "did you mean pull_request.synchronize?"},
      {"[sources.a]\nsecret = 's'\nbarriers = ['issue_comments']", "did you mean issue_comment?"},
      {"[sources.a]\nsecret = '$SECRET'", "sources.a.secret is taken as the secret itself"},
      {"[sources.gitlab-work]\nsecret = 's'", R"(should it have provider = "gitlab"?)"},
      {"[sources.github]", "GITHUB_WEBHOOK_SECRET is set, but"},
      {"[lanes.webhook.forward]\nurl = 'http://bot'", "no source delivers to it"},
      {"[lanes.webhooks.forward]\nurl = 'http://localhost:8080/x'",
       "the port that Headway itself listens on"},
      {"[lanes.p]\nkind = 'publication'\ndebounce = '1s'", "debounce and order do nothing"},
      {"[lanes.webhooks]\nretry_delay = '1m'\nretry_delay_max = '1s'", "cuts its retry_delay short"},
      {"[sources.a]\nsecret = 's'\nignore = ['star', 'issues', 'pull_request.unlabeled', 'new_event']", ""},
  }));
  const temp_folder folder;
  write_file(folder.path() / "a.toml", toml);
  const run_result checked = run_headway(
      {"check-config", "a.toml"}, {.variables = {{"GITHUB_WEBHOOK_SECRET", "s"}}, .folder = folder.path()});
  CHECK(checked.status == 0);
  CHECK_THAT(checked.err, Contains(warning));
  CHECK(checked.err.empty() == warning.empty());
}

TEST_CASE("a setting below the wrong heading is told where it belongs") {
  const temp_folder folder;
  write_file(folder.path() / "a.toml", "[lanes.webhooks.forward]\nurl = 'http://bot'\ndebounce = '1s'");
  CHECK_THAT(run_headway({"check-config", "a.toml"}, {.folder = folder.path()}).err,
             Contains("move it under [lanes.webhooks]"));
}

TEST_CASE("send signs as each provider does, with the secret that the server made") {
  const server running{
      "[sources.github]\n[sources.gitlab]\n[sources.gitea]\n[sources.bitbucket]\n[sources.standard]"};
  write_file(running.folder() / "a.json", R"({"object_kind":"push","ref":"main","after":"b","push":{}})");
  for (const char* source : {"github", "gitlab", "gitea", "bitbucket", "standard"}) {
    const run_result sent = running.run({"send", "--config", "headway.toml", "--to", running.hook_url(),
                                         "--source", source, "--form", "a.json"});
    CHECK_THAT(sent.out + sent.err, Contains(R"("status":"queued")"));
  }
  CHECK(running.get("/v1/lanes/webhooks").number("/totals/queued") == 5);
}

TEST_CASE("send repeats a delivery id, and says why it was refused") {
  const server running;
  const auto send = [&running](std::string_view secret, std::string payload) {
    return running.run(
        {"send", "--to", running.hook_url(), "--secret", std::string{secret}, "--delivery-id", "d1", "-"},
        {.input = std::move(payload)});
  };
  CHECK_THAT(send(hook_secret, pull_request{}.json()).out,
             Contains("queued") && Contains("github:acme/app#7"));
  CHECK_THAT(send(hook_secret, pull_request{}.json()).out, Contains("duplicate"));
  CHECK_THAT(send(hook_secret, "{}").err, Contains("give --event"));
  CHECK_THAT(send(hook_secret, "{,}").err, Contains("not JSON"));

  const run_result forged = send("wrong", pull_request{}.json());
  CHECK(forged.status == 1);
  CHECK_THAT(forged.err, Contains("matches no secret") && Contains("the secret came from --secret"));
}

}  // namespace
}  // namespace headway::test

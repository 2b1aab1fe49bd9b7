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

TEST_CASE("the manual's configurations are valid") {
  const temp_folder folder;
  const std::string page =
      read_file(std::string{HEADWAY_SOURCE_DIR "/docs/"} + GENERATE("configuration.md", "forges.md"));
  int blocks = 0;
  for (std::size_t start = 0; (start = page.find("```toml\n", start)) != std::string::npos; ++blocks) {
    start += 8;
    write_file(folder.path() / "a.toml", page.substr(start, page.find("```", start) - start));
    const run_result checked = run_headway(
        {"check-config", "a.toml"},
        {.variables = {{"HOOK_SECRET", "whsec_c2VjcmV0"}, {"RUNNER_TOKEN", "r"}, {"GITHUB_TOKEN", "g"}},
         .folder = folder.path()});
    INFO(checked.err);
    CHECK(checked.status == 0);
    CHECK(checked.err.contains("cannot run ./plan.sh") == checked.out.contains("runs ./plan.sh"));
  }
  CHECK(blocks > 0);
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

#include <catch2/catch.hpp>

#include "tests/support/program.hpp"
#include "tests/support/temp_folder.hpp"
#include "tools/headway/config/settings.hpp"

namespace headway::config {
namespace {

settings with_a_page(const std::string& toml) {
  const test::temp_folder folder;
  const flags given{.config = folder.path() / "headway.toml"};
  test::write_file(given.config, toml);
  return load(given);
}

const std::string writable_source = "[sources.github]\napi.token = \"t\"\n";

TEST_CASE("a status brings its lane, and verify_head unless that is turned off") {
  const settings plain = with_a_page(writable_source);
  CHECK(!plain.sources.at(0).verify_head);
  CHECK(plain.lanes.back().policy.name != status_lane());

  const settings shown = with_a_page(writable_source + "[lanes.webhooks]\nstatus = true");
  CHECK(shown.sources.at(0).verify_head);
  CHECK(shown.lanes.back().policy.name == status_lane());
  CHECK(!with_a_page(writable_source + "verify_head = false\n[lanes.webhooks]\nstatus = true")
             .sources.at(0)
             .verify_head);
}

TEST_CASE("on Gitea an api alone brings verify_head, since its pushes may have old times") {
  const std::string gitea = "[sources.gitea]\napi = { url = 'http://127.0.0.1', token = 't' }\n";
  CHECK(with_a_page(gitea).sources.at(0).verify_head);
  CHECK(!with_a_page(gitea + "verify_head = false").sources.at(0).verify_head);
  CHECK(!with_a_page("[sources.gitea]").sources.at(0).verify_head);
}

TEST_CASE("a status or a comment that could not be written is refused, with the cause") {
  const std::string status = "[lanes.webhooks]\nstatus = true";
  const std::string posts = "[lanes.webhooks]\n[lanes.out]\nkind = \"publication\"\npost_to = \"github\"\n";
  const std::map<std::string, std::string> complaints{
      {status, "needs credentials under [sources.github.api]"},
      {posts, "needs credentials under [sources.github.api]"},
      {"[sources.bitbucket]\n" + status, "needs GitHub, GitLab, Gitea or Forgejo"},
      {"[sources.github]\nprovider = \"standard\"\n" + posts, "needs GitHub, GitLab, Gitea or Forgejo"},
      {"[sources.gitlab]\n" + posts, "there is no [sources.github]"},
      {writable_source + posts + "command = [\"true\"]", "would compete"},
      {writable_source + posts + "status = true", "is for the lane that gets the pushes"},
      {writable_source + "[lanes.webhooks]\npost_to = \"github\"", "needs kind = \"publication\""},
      {writable_source + "[lanes.webhooks]\n[lanes.idle]\nstatus = true", "no source feeds the lane"},
      {"[lanes._statuses]", "starts with a letter or digit"}};
  for (const auto& [toml, complaint] : complaints)
    CHECK_THROWS_WITH(with_a_page(toml), Catch::Contains(complaint));
}

}  // namespace
}  // namespace headway::config

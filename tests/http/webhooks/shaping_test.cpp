// The facts that rules see, and the patterns and templates that use them.
#include <catch2/catch.hpp>

#include "tests/http/webhooks/delivering.hpp"

namespace headway::http {
namespace {

std::string facts_of(const std::string& provider, const std::string& event, const std::string& payload) {
  std::string shown;
  const source from = source_of(provider);
  REQUIRE(receive(from, sent(from, event, payload), false, noon, [&](event_view& seen) {
    for (const auto& [which, name] : enumerators<fact>)
      if (which > fact::event && which < fact::number && !seen.values_of(which).empty())
        shown += fmt::format("{}={} ", name, fmt::join(seen.values_of(which), ","));
  }));
  return shown;
}

TEST_CASE("a comment's facts mean the same on every forge") {
  const auto [provider, event, sender, labels,
              payload] = GENERATE(table<std::string, std::string, std::string, std::string, std::string>({
      {"github", "issue_comment", "x[bot]", "labels=a,b ",
       R"({"repository":{"full_name":"Acme/App"},"sender":{"login":"x[bot]","type":"Bot"},"comment":{"body":" hi\r\n"},
           "issue":{"number":7,"title":"T","labels":[{"name":"a"},{"name":"b"}],"pull_request":{"merged_at":"then"}}})"},
      {"gitlab", "note", "project_4_bot_ab", "labels=a,b ",
       R"({"project":{"path_with_namespace":"Acme/App"},"user":{"username":"project_4_bot_ab"},"object_attributes":{"note":" hi "},
           "merge_request":{"iid":7,"title":"T","state":"merged","labels":[{"title":"a"},{"title":"b"}]}})"},
      {"bitbucket", "pullrequest.comment_created", "x", "",
       R"({"repository":{"full_name":"Acme/App"},"actor":{"nickname":"x","type":"app_user"},
           "comment":{"content":{"raw":"hi"}},"pullrequest":{"id":7,"title":"T","state":"MERGED"}})"},
  }));
  CHECK(facts_of(provider, event, payload) ==
        fmt::format("repository=acme/app owner=acme sender={} title=T text=hi {}bot=true draft=false "
                    "merged=true fork=false ",
                    sender, labels));
}

TEST_CASE("a pull request's facts mean the same on every forge") {
  const auto [provider, event, payload] = GENERATE(table<std::string, std::string, std::string>({
      {"github", "pull_request",
       R"({"pull_request":{"title":"T","draft":true,"head":{"ref":"topic"},"base":{"ref":"main"}}})"},
      {"gitlab", "merge_request",
       R"({"object_attributes":{"title":"T","draft":true,"source_branch":"topic","target_branch":"main"}})"},
      {"bitbucket", "pullrequest.updated",
       R"({"pullrequest":{"title":"T","draft":true,"source":{"branch":{"name":"topic"}},"destination":{"branch":{"name":"main"}}}})"},
  }));
  CHECK(facts_of(provider, event, payload) ==
        "branch=topic base=main title=T bot=false draft=true merged=false fork=false ");
}

TEST_CASE("a push's facts mean the same on every forge") {
  const auto [provider, event, payload] = GENERATE(table<std::string, std::string, std::string>({
      {"github", "push",
       R"({"ref":"refs/heads/a/b","after":"c","sender":{"login":"x"},"head_commit":{"message":"M"}})"},
      {"gitlab", "push",
       R"({"ref":"refs/heads/a/b","after":"c","user_username":"x","commits":[{"id":"b"},{"id":"c","message":"M"}]})"},
      {"bitbucket", "repo.push",
       R"({"actor":{"nickname":"x"},"push":{"changes":[{"new":{"type":"branch","name":"a/b","target":{"hash":"c","message":"M"}}}]}})"},
  }));
  CHECK(facts_of(provider, event, payload) ==
        "branch=a/b sender=x message=M bot=false draft=false merged=false fork=false ");
}

TEST_CASE("in a literal only the star is special, and it is for the whole text") {
  const auto matches = [](const char* literal, const std::string& text) {
    return pattern::literal(literal, false)->matches(text);
  };
  CHECK(matches("*[skip ci]*", "a\n[skip ci]\n"));
  CHECK(matches("a\\*", "a\\b"));
  CHECK_FALSE(matches("a.c*", "abc"));
  CHECK_FALSE(matches("main", "mainline"));
  CHECK_FALSE(matches("release/*", "old/release/1"));
  CHECK_FALSE(matches("a*", ""));
  CHECK(matches("*", ""));
  CHECK_FALSE(matches("*a*a*a*a*a*a*a*b", std::string(100'000, 'a')));
  CHECK(pattern::literal("Acme/*", true)->matches("acme/app"));
}

TEST_CASE("a template is filled whole or not at all, with bounded parts") {
  const std::string text =
      fmt::format(R"({{"n":1.50,"yes":true,"list":[],"long":"{}"}})", std::string(100'000, 'x'));
  const json_view payload = json_view::parse(text).value();
  const item_facts facts{.repository = "Acme/App", .number = 7};
  event_view event{facts, payload};
  const auto fill = [&](const char* written) {
    return text_template::parse(written, true).value().fill(event, "k");
  };
  CHECK(fill("{owner}:{repository}#{number}/{/n}/{/yes}/{key}.") == "acme:acme/app#7/1.50/true/k.");
  CHECK(fill("{/long}").value().size() == max_lineage_key_size);
  for (const char* lacking : {"a{head}", "{/list}", "{/none}"}) CHECK_FALSE(fill(lacking));
  for (const char* wrong : {"{", "a}", "{{a}}", "{key}", "{labels}"})
    CHECK_FALSE(text_template::parse(wrong, false));
}

}  // namespace
}  // namespace headway::http

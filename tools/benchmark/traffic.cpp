#include "tools/benchmark/traffic.hpp"

#include <array>
#include <chrono>

#include <fmt/format.h>
#include <openssl/core_names.h>
#include <openssl/evp.h>

#include "store/base/text.hpp"
#include "store/base/time.hpp"

namespace headway::benchmark {
namespace {

constexpr std::size_t webhook_size = 24'000;
constexpr std::size_t item_size = 1'000;
constexpr std::size_t closing_size = 220;
constexpr std::size_t distinct_openings = 256;

constexpr std::array user_links{"followers",       "following{/other_user}",
                                "gists{/gist_id}", "starred{/owner}{/repo}",
                                "subscriptions",   "orgs",
                                "repos",           "events{/privacy}",
                                "received_events"};

constexpr std::array repository_links{
    "forks",       "keys",         "collaborators", "teams",       "hooks",      "issue_events",
    "events",      "assignees",    "branches",      "tags",        "blobs",      "git_tags",
    "git_refs",    "trees",        "statuses",      "languages",   "stargazers", "contributors",
    "subscribers", "subscription", "commits",       "git_commits", "comments",   "issue_comment",
    "contents",    "compare",      "merges",        "archive",     "downloads",  "issues",
    "pulls",       "milestones",   "notifications", "labels",      "releases",   "deployments"};

constexpr std::array vocabulary{"the",     "plan",   "adds",    "a",       "retry",  "to",
                                "when",    "cache",  "schema",  "fails",   "bucket", "policy",
                                "removes", "unused", "for",     "staging", "tests",  "with",
                                "index",   "moves",  "timeout", "and",     "after",  "deploy"};

const unsigned char* bytes_of(std::string_view text) {
  return reinterpret_cast<const unsigned char*>(text.data());
}

std::shared_ptr<EVP_MAC_CTX> begin_signature(std::string_view text) {
  const std::unique_ptr<EVP_MAC, decltype(&EVP_MAC_free)> hmac{EVP_MAC_fetch(nullptr, "HMAC", nullptr),
                                                               EVP_MAC_free};
  std::shared_ptr<EVP_MAC_CTX> state{EVP_MAC_CTX_new(hmac.get()), EVP_MAC_CTX_free};
  std::string digest = "SHA256";
  const std::array settings{OSSL_PARAM_construct_utf8_string(OSSL_MAC_PARAM_DIGEST, digest.data(), 0),
                            OSSL_PARAM_construct_end()};
  EVP_MAC_init(state.get(), bytes_of(shared_secret), shared_secret.size(), settings.data());
  EVP_MAC_update(state.get(), bytes_of(text), text.size());
  return state;
}

std::string end_signature(const EVP_MAC_CTX* so_far, std::string_view rest) {
  const std::unique_ptr<EVP_MAC_CTX, decltype(&EVP_MAC_CTX_free)> state{EVP_MAC_CTX_dup(so_far),
                                                                        EVP_MAC_CTX_free};
  std::string digest(32, '\0');
  EVP_MAC_update(state.get(), bytes_of(rest), rest.size());
  EVP_MAC_final(state.get(), reinterpret_cast<unsigned char*>(digest.data()), nullptr, digest.size());
  return "sha256=" + to_hex(digest);
}

}  // namespace

traffic::traffic(payload_kind kind, std::int64_t keys, std::uint64_t seed)
    : kind_{kind}, keys_{keys}, random_{seed} {
  for (std::size_t n = 0; n < distinct_openings; ++n) {
    std::string text =
        kind == payload_kind::webhook
            ? webhook_opening()
            : fmt::format(R"({{"payload":{{"run":"{}","log":"{}"}},)", hex(40), prose(item_size - 60));
    auto signature = begin_signature(text);
    openings_.push_back({std::move(text), std::move(signature)});
  }
}

std::string traffic::hex(std::size_t digits) {
  std::string text;
  while (text.size() < digits) text += fmt::format("{:016x}", random_());
  return text.substr(0, digits);
}

std::string traffic::prose(std::size_t size) {
  std::string text;
  while (text.size() < size)
    text +=
        random_() % 8 == 0 ? hex(7) + ' ' : vocabulary.at(random_() % vocabulary.size()) + std::string{" "};
  return text.substr(0, size);
}

std::string traffic::user(const std::string& login) {
  std::string text =
      fmt::format(R"({{"login":"{0}","id":{1},"node_id":"{2}","url":"https://forge.example/api/users/{0}")",
                  login, random_() % 100'000'000, hex(20));
  for (const std::string_view link : user_links)
    text += fmt::format(R"(,"{}_url":"https://forge.example/api/users/{}/{}")",
                        link.substr(0, link.find('{')), login, link);
  return text + R"(,"type":"User","site_admin":false})";
}

std::string traffic::repository(const std::string& owner) {
  std::string text =
      fmt::format(R"({{"id":186853002,"node_id":"{}","name":"app","full_name":"{}/app","owner":{})", hex(32),
                  owner, user(owner));
  for (const std::string_view link : repository_links)
    text += fmt::format(R"(,"{0}_url":"https://forge.example/api/repos/{1}/app/{0}{{/id}}")", link, owner);
  return text + R"(,"private":true,"archived":false,"default_branch":"main","language":"HCL","topics":[]})";
}

/// Like GitHub's, it repeats the repository and its users, and has some text that people wrote.
std::string traffic::webhook_opening() {
  const std::string repo = repository("acme");
  const std::string author = user("dev-" + hex(6));
  std::string text = fmt::format(
      R"({{"action":"synchronize","repository":{0},"sender":{1},"pull_request":{{"title":"{2}","body":"{3}",)"
      R"("user":{1},"base":{{"ref":"main","sha":"{4}","repo":{0}}},"head_repo":{0},"requested_reviewers":[)",
      repo, author, prose(60), prose(1700), hex(40));
  while (text.size() + author.size() + closing_size < webhook_size) text += author + ',';
  text += R"(null],"notes":")";
  return text + prose(webhook_size - std::min(webhook_size, text.size() + closing_size)) + R"(",)";
}

const message& traffic::next() {
  using namespace std::chrono_literals;
  ++sent_;
  const std::int64_t number = keys_ > 0 ? 1 + static_cast<std::int64_t>(random_() % keys_) : sent_;
  const opening& start = openings_[random_() % openings_.size()];
  // Versions follow the clock, so that a second run on one store goes on from the first.
  const time_point now = wall_time() - 1h;
  current_.delivery_id = fmt::format("{}-{}-4{}-a{}-{}", hex(8), hex(4), hex(3), hex(3), hex(12));
  current_.key = fmt::format("acme/app#{}", number);
  current_.body = start.text;
  if (kind_ == payload_kind::item) {
    fmt::format_to(std::back_inserter(current_.body), R"("key":"{}","delivery_id":"{}","version":{}}})",
                   current_.key, current_.delivery_id, now.time_since_epoch().count());
    return current_;
  }
  const std::int64_t micros = now.time_since_epoch().count();
  fmt::format_to(
      std::back_inserter(current_.body),
      R"("number":{0},"updated_at":"{1}","head":{{"sha":"{2}"}}}},"number":{0},"before":"{3}","after":"{2}"}})",
      number,
      format_time(timestamp{micros / 1'000'000, static_cast<std::int32_t>(micros % 1'000'000 * 1000)}),
      hex(40), hex(40));
  current_.signature =
      end_signature(start.signed_so_far.get(), std::string_view{current_.body}.substr(start.text.size()));
  return current_;
}

}  // namespace headway::benchmark

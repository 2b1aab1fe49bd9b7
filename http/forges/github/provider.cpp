#include <utility>

#include "http/base/crypto.hpp"
#include "http/forges/forge_feed.hpp"
#include "http/forges/forge_guide.hpp"
#include "http/forges/github/api.hpp"
#include "http/forges/github/payloads.hpp"
#include "http/forges/signatures.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

constexpr hex_signature github_signature{"X-Hub-Signature-256", "sha256="};

result<parsed_webhook> read_github(const source&, const header_list& headers, const json_view& payload) {
  auto event = required_header(headers, "X-GitHub-Event");
  if (!event) return std::unexpected{event.error()};
  auto id = required_header(headers, "X-GitHub-Delivery");
  if (!id) return std::unexpected{id.error()};

  parsed_webhook read = read_github_shape(std::move(*event), payload, "synchronize");
  read.facts.delivery_id = std::move(*id);
  read.facts.hook_id = optional_header(headers, "X-GitHub-Hook-ID");
  read.ping = read.facts.event == "ping";
  return read;
}

header_list label_github(std::string_view event, const std::string& delivery_id) {
  return {{"X-GitHub-Event", std::string{event}}, {"X-GitHub-Delivery", delivery_id}};
}

/// Older bots check only the SHA-1 signature, which GitHub still sends.
header_list sign_github(std::span<const std::string> secrets, const envelope& leaving) {
  return {github_signature.sign(secrets.front(), leaving.bytes),
          {"X-Hub-Signature", "sha1=" + to_hex(hmac_sha1(secrets.front(), {leaving.bytes}))}};
}

}  // namespace

provider github_provider() {
  return {
      .name = "github",
      .resends_only_when_asked = true,
      .kept_headers = {"x-github-", "x-hub-"},
      .known_events = {{"pull_request",
                        {"assigned", "closed", "converted_to_draft", "demilestoned", "dequeued", "edited",
                         "enqueued", "labeled", "locked", "milestoned", "opened", "ready_for_review",
                         "reopened", "review_requested", "synchronize", "unassigned", "unlabeled",
                         "unlocked"}},
                       {"issue_comment", {"created", "deleted", "edited"}},
                       {"pull_request_review", {"dismissed", "edited", "submitted"}},
                       {"push"}},
      .coalescing_events = github_coalescing_events(),
      // Gitea and its kin send these headers too.
      .looks_like =
          [](const header_list& headers) {
            return find_header(headers, "X-GitHub-Event") && !find_header(headers, "X-Gitea-Event") &&
                   !find_header(headers, "X-Forgejo-Event");
          },
      .verify = [](auto secrets, const auto& arrived) { return github_signature.verify(secrets, arrived); },
      .read = read_github,
      .read_details = read_github_details,
      .guess_event = guess_github_event,
      .label = label_github,
      .sign = sign_github,
      .redelivery_window = std::chrono::days{3},
      .api = api_offer{.connect = connect_to_github,
                       .usual_url = "https://api.github.com",
                       .pull_event = "pull_request",
                       .has_apps = true,
                       .hook_paths = R"(^/app/hook$|^/(repos/[\w.-]+|orgs)/[\w.-]+/hooks/\d+$)",
                       .hook_example = "/repos/acme/app/hooks/1, /orgs/acme/hooks/2 or /app/hook",
                       .feed = &github_feed(),
                       .guide = &github_guide()}};
}

}  // namespace headway::http

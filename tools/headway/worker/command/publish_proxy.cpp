#include "tools/headway/worker/command/publish_proxy.hpp"

#include <algorithm>
#include <mutex>
#include <unordered_map>

#include "http/json/writer.hpp"
#include "http/wire/refused.hpp"
#include "store/base/text.hpp"
#include "tools/headway/client/api.hpp"

namespace headway::worker {
namespace {

constexpr std::size_t max_relayed_body = std::size_t{128} << 20U;
constexpr std::size_t spare_connections = 32;

/// A review tuple, as an item or a publication states it.
struct stated_tuple {
  explicit stated_tuple(const http::json_view& object)
      : repository{lower_case(object.string_at("/repository").value_or(""))},
        number{object.integer_at("/number")},
        lease_revision{object.integer_at("/lease_revision")},
        claim_generation{object.integer_at("/claim_generation")} {}

  /// An item that is about no pull request leaves it to the command to name one.
  bool allows(const stated_tuple& other) const {
    return lease_revision == other.lease_revision && claim_generation == other.claim_generation &&
           (repository.empty() || repository == other.repository) && (!number || number == other.number);
  }

  std::string repository;
  std::optional<std::int64_t> number;
  std::optional<std::int64_t> lease_revision;
  std::optional<std::int64_t> claim_generation;
};

bool is_publication(const http::request& message) {
  constexpr std::string_view prefix = "/v1/lanes/";
  const std::string_view target = message.target;
  if (message.method != "POST" || !target.starts_with(prefix)) return false;
  const auto lane_end = target.find_first_of("/?#", prefix.size());
  return lane_end != std::string_view::npos && target.substr(lane_end) == "/publications";
}

/// Whether the server might read another tuple from it than we do.
bool is_ambiguous(const http::json_view& body) {
  constexpr std::size_t max_fields = 16;
  std::vector<std::string> names;
  for (const auto& [name, value] : body.members(max_fields)) names.push_back(name);
  std::ranges::sort(names);
  return names.size() == max_fields || std::ranges::adjacent_find(names) != names.end() ||
         std::ranges::binary_search(names, "legacy_key");
}

}  // namespace

struct publish_proxy::ledger {
  ledger(http::handler api, secret_mask mask) : api{std::move(api)}, mask{std::move(mask)} {}

  result<std::vector<stated_tuple>> admit(const http::request& message) {
    const std::string header{http::find_header(message.headers, "Authorization").value_or("")};
    const std::scoped_lock lock{mutex};
    const auto found = tuples.find(header);
    if (found == tuples.end())
      return refuse(refusal_code::unauthorized, "HEADWAY_PUBLISH_TOKEN is wrong, or its run has ended");
    if (!is_publication(message))
      return refuse(refusal_code::forbidden, "a run may only POST /v1/lanes/{lane}/publications");
    return found->second;
  }

  /// The run may have ended while the body was read, so its token is looked up again.
  result<void> check(const http::request& message) {
    const auto allowed = admit(message);
    if (!allowed) return std::unexpected{allowed.error()};
    const auto body = http::json_view::parse(message.body);
    if (!body) return std::unexpected{body.error()};
    const stated_tuple asked{*body};
    if (!is_ambiguous(*body) &&
        std::ranges::any_of(*allowed, [&](const auto& own) { return own.allows(asked); }))
      return {};
    return refuse(refusal_code::forbidden,
                  "a run may only publish under its own item's repository, number, lease revision and claim "
                  "generation");
  }

  /// The other fields say where it belongs, and a tuple may happen to look like a secret.
  std::string masked(std::string_view checked_body) const {
    http::json_writer out{checked_body.size()};
    out.object();
    for (const auto& [name, value] : http::json_view::parse(checked_body)->members())
      out.name(name).raw(name == "payload" || name == "subject" ? mask.json(value)
                                                                : std::string{value.text()});
    return out.finish();
  }

  static task<http::response> pass_on(std::shared_ptr<ledger> self, http::request message) {
    http::must(self->check(message));
    message.headers.clear();
    message.body = self->masked(message.body);
    try {
      http::response reply = co_await self->api(std::move(message));
      std::erase_if(reply.headers,
                    [](const auto& header) { return lower_case(header.first) != "content-type"; });
      co_return reply;
    } catch (const client::error& failed) {
      throw http::refused{failed.transient() ? refusal_code::unavailable : refusal_code::forbidden,
                          failed.what()};
    }
  }

  static http::server_options options(int concurrency) {
    const http::capacity_limits limits{.max_connections =
                                           spare_connections + 2 * static_cast<std::size_t>(concurrency)};
    return {.max_body = max_relayed_body, .room = std::make_shared<http::capacity>(limits)};
  }

  http::handler api;
  secret_mask mask;
  std::mutex mutex;  ///< Requests arrive on their connections' strands.
  std::unordered_map<std::string, std::vector<stated_tuple>> tuples;  ///< By `Authorization` header.
};

publish_proxy::publish_proxy(boost::asio::io_context& context, http::handler api, int concurrency,
                             secret_mask mask)
    : ledger_{std::make_shared<ledger>(std::move(api), std::move(mask))},
      server_{context, ledger::options(concurrency),
              [self = ledger_](const http::request& head) -> result<http::handler> {
                if (const auto allowed = self->admit(head); !allowed) return std::unexpected{allowed.error()};
                return [self](http::request message) { return ledger::pass_on(self, std::move(message)); };
              }} {}

std::string publish_proxy::url() const {
  return "http://" + to_string(server_.bound());
}

publish_proxy::pass::pass(const publish_proxy& proxy, const assignment& work)
    : ledger_{proxy.ledger_}, token_{random_hex(24)} {
  const std::scoped_lock lock{ledger_->mutex};
  auto& allowed = ledger_->tuples["Bearer " + token_];
  for (const http::json_view& item : work.items) allowed.emplace_back(item);
}

publish_proxy::pass::~pass() {
  const std::scoped_lock lock{ledger_->mutex};
  ledger_->tuples.erase("Bearer " + token_);
}

}  // namespace headway::worker

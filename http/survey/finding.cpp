#include "http/survey/finding.hpp"

#include <algorithm>

#include <boost/asio/this_coro.hpp>
#include <fmt/format.h>

#include "http/forges/forge_guide.hpp"
#include "http/wire/client.hpp"

namespace headway::http {
namespace {

/// How many names a forge's own path may have.
constexpr std::size_t deepest_forge = 3;
constexpr std::chrono::seconds greeting_timeout{15};
constexpr std::size_t max_greeting = std::size_t{1} << 20U;

/// Where a reply sends us, if that is another server.
std::string origin_named_in(const response& reply, const repository_address& asked) {
  const auto target = parse_url(find_header(reply.headers, "Location").value_or(""));
  return target && target->origin() != asked.origin ? target->origin() : "";
}

std::string why_no_forge(const repository_address& address, const response& last) {
  if (const std::string elsewhere = origin_named_in(last, address); !elsewhere.empty())
    return fmt::format("{} redirects to {}; if the forge is there, give the repository's address there",
                       address.origin, elsewhere);
  if (last.status >= 500)
    return fmt::format("{} answers with the error {}; try again when it is up", address.origin, last.status);
  return fmt::format(
      "no GitHub, GitLab, Gitea or Forgejo answers at {}; check the address, and for another forge set up a "
      "webhook",
      address.origin);
}

}  // namespace

std::optional<found_repository> find_hosted(const repository_address& address) {
  for (const provider& each : providers()) {
    if (!each.api || each.api->guide->hosted_at == nullptr) continue;
    if (auto known = each.api->guide->hosted_at(address.host()))
      return found_repository{&each, std::move(known->pages), std::move(known->api_url),
                              address.repository_at(0, each.api->nests_groups)};
  }
  return std::nullopt;
}

task<std::expected<found_repository, std::string>> find_forge(repository_address address,
                                                              std::filesystem::path ca_file) {
  if (auto hosted = find_hosted(address)) co_return std::move(*hosted);
  const auto executor = co_await boost::asio::this_coro::executor;
  const client host{
      executor,
      address.origin,
      {.timeout = greeting_timeout, .max_reply = max_greeting, .truncate_reply = true, .ca_file = ca_file}};
  response last;
  // The deepest first, so that a forge at the root never gets the token of one under a path.
  for (std::size_t depth = std::min(address.names.size() - 2, deepest_forge) + 1; depth-- > 0;) {
    const std::string pages = address.forge_at(depth);
    for (const provider& each : providers()) {
      if (!each.api) continue;
      const forge_guide& guide = *each.api->guide;
      const std::string api_url = pages + std::string{guide.api_path};
      request greeting{.method = "GET",
                       .target = api_url.substr(address.origin.size()) + std::string{guide.greeting}};
      call_result reply = co_await host.send(std::move(greeting));
      if (!reply)
        co_return std::unexpected{reply.error().detail + "; check that a browser opens " + address.origin};
      if (guide.recognises(*reply))
        co_return found_repository{&each, pages, api_url,
                                   address.repository_at(depth, each.api->nests_groups)};
      last = std::move(*reply);
    }
  }
  co_return std::unexpected{why_no_forge(address, last)};
}

}  // namespace headway::http

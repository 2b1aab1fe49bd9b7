#include "tools/headway/worker/forward/bot_request.hpp"

#include <algorithm>

#include "http/forges/provider.hpp"
#include "http/webhooks/sign.hpp"

namespace headway::worker {
namespace {

header_list stored_headers(const http::json_view& item) {
  header_list headers;
  if (const auto stored = item.at("/headers"))
    for (const auto& [name, value] : stored->members())
      headers.emplace_back(name, value.string().value_or(""));
  if (!http::find_header(headers, "Content-Type")) headers.emplace_back("Content-Type", "application/json");
  return headers;
}

/// An item of the API, or of a source that has gone, is signed as its headers suggest, or else as by GitHub.
http::source stand_in_for(const header_list& headers) {
  const std::vector<std::string_view> likely = http::likely_providers(headers);
  return likely.empty() ? http::source{} : http::source{.provider = std::string{likely.back()}};
}

}  // namespace

bot_request request_for(const http::json_view& item, body stored, const senders& known,
                        const forward_settings& settings) {
  stored.headers = stored_headers(item);
  const auto found = std::ranges::find(known.sources, item.string_at("/source"), &http::source::name);
  http::source from = found == known.sources.end() ? stand_in_for(stored.headers) : *found;
  if (!settings.secret.empty()) from.secrets = {settings.secret};

  header_list headers = settings.secret.empty()
                            ? http::forwarding_headers(from, stored, wall_time(), known.verified)
                            : http::signed_afresh(from, stored, wall_time());
  std::erase_if(headers, [&](const auto& header) {
    return http::find_header(settings.headers, header.first).has_value();
  });
  std::ranges::copy(settings.headers, std::back_inserter(headers));
  return {{"POST", "", std::move(headers), std::move(stored.bytes)},
          !settings.headers.empty() ||
              (http::provider_named(from.provider).signs_again && !from.secrets.empty())};
}

}  // namespace headway::worker

#include "http/forges/forge_api.hpp"

#include <algorithm>
#include <cctype>
#include <ranges>

#include <fmt/format.h>

#include "http/base/crypto.hpp"
#include "store/base/text.hpp"

namespace headway::http {

task<api_result<forge_api::names>> forge_api::owners(std::stop_token) {
  co_return names(1);
}

task<api_result<api_page<delivery_attempt>>> forge_api::attempts(std::string, page_query) {
  co_return unusable("this forge does not list its deliveries");
}

task<api_result<webhook>> forge_api::sent_in(std::string, delivery_attempt attempt, std::stop_token) {
  co_return std::move(attempt.sent);
}

bool is_plain_path(std::string_view text, std::size_t slashes) {
  const auto is_name = [](const auto& part) {
    const auto fits = [](unsigned char c) {
      return std::isalnum(c) != 0 || c == '.' || c == '_' || c == '-';
    };
    return std::ranges::all_of(part, fits) &&
           std::string_view{part}.find_first_not_of('.') != std::string_view::npos;
  };
  return !text.empty() && std::cmp_less_equal(std::ranges::count(text, '/'), slashes) &&
         std::ranges::all_of(std::views::split(text, '/'), is_name);
}

std::string site_of(std::string api_url, std::string_view api_path) {
  if (api_url.ends_with('/')) api_url.pop_back();
  if (api_url.ends_with(api_path)) api_url.resize(api_url.size() - api_path.size());
  return api_url;
}

api_result<pull_state> pull_in(const api_result<response>& reply,
                               const std::function<std::optional<pull_state>(const json_view&)>& read) {
  if (!reply) return std::unexpected{reply.error()};
  const auto document = json_view::parse(reply->body);
  std::optional<pull_state> found = document ? read(*document) : std::nullopt;
  if (!found) return unusable("the reply is no pull request");
  return std::move(*found);
}

std::string made_up_delivery_id(std::string_view repository, const pull_state& of, std::string_view updated) {
  return uuid_of(fmt::format(R"({}#{} "{}" {}{})", lower_case(repository), of.number, of.head, updated,
                             of.open ? "" : " closed"));
}

std::optional<api_page<std::string>> name_pages::find(const std::string& address) const {
  const std::scoped_lock lock{mutex_};
  const auto found = pages_.find(address);
  return found == pages_.end() ? std::nullopt : std::optional{found->second};
}

void name_pages::keep(const std::string& address, api_page<std::string> page) {
  const std::scoped_lock lock{mutex_};
  pages_[address] = std::move(page);
}

task<api_result<forge_api::names>> list_names(name_listing listing) {
  constexpr int max_name_pages = 200;
  constexpr std::size_t max_names = 10'000;
  const auto read = [&listing](const json_view& row) {
    const bool idle = row.boolean_at("/archived") == true || row.boolean_at("/empty") == true ||
                      row.boolean_at("/mirror") == true || row.boolean_at("/has_pull_requests") == false ||
                      row.string_at("/suspended_at");
    return idle ? std::nullopt : row.string_at(listing.name);
  };
  forge_api::names all;
  page_query asked{.abandoned = listing.abandoned};
  name_pages none;
  name_pages& known = listing.known ? *listing.known : none;
  auto target = std::ranges::find_if(
      listing.targets, [&](const std::string& each) { return known.find(listing.owner + each).has_value(); });
  if (target == listing.targets.end()) target = listing.targets.begin();
  for (int pages = 0; pages < max_name_pages && all.size() < max_names; ++pages) {
    const std::string address = listing.owner + *target + asked.query;
    const auto before = known.find(address);
    asked.etag = before ? before->etag : "";
    const api_result<response> reply = co_await listing.get(*target, asked);
    if (!reply && reply.error().status == 404 && all.empty() && ++target != listing.targets.end()) continue;
    auto page = page_of<std::string>(reply, read, listing.list);
    if (!page) co_return std::unexpected{page.error()};
    if (page->unchanged && before) page->rows = before->rows;
    if (page->unchanged && before && page->next.empty()) page->next = before->next;
    known.keep(address, *page);
    std::ranges::move(page->rows, std::back_inserter(all));
    if (page->next.empty()) break;
    asked.query = page->next;
  }
  co_return all;
}

}  // namespace headway::http

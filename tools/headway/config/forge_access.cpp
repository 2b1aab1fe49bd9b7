// What a source asks of its forge's API.
#include <algorithm>

#include <fmt/format.h>

#include "http/forges/forge_api.hpp"
#include "http/forges/github/app_key.hpp"
#include "http/shaping/pattern.hpp"
#include "store/base/text.hpp"
#include "tools/headway/config/tables.hpp"

namespace headway::config {
namespace {

constexpr int most_pages = 1000;
constexpr int most_second_chances = 100;

void check_app(const section& table, const http::api_settings& api) {
  const bool app = !api.app_id.empty() || !api.private_key.empty();
  if (app == !api.token.empty()) table.fail("", "needs either a token, or an app_id and a private_key");
  if (app) table.finish({"app_id", "private_key"});
  if (app && !http::app_jwt(api.app_id, api.private_key, wall_time()))
    table.fail("private_key",
               R"(must be the App's RSA key in PEM, without a passphrase, as in "file:app.pem")");
}

http::api_settings read_api(section& table, const http::api_offer& offer, settings& loaded) {
  http::api_settings api{.url = table.url("url").value_or(std::string{offer.usual_url})};
  api.token = read_one_secret(table, "token", loaded);
  if (offer.has_apps) {
    assign(api.app_id, table.text("app_id", true));
    api.private_key = read_one_secret(table, "private_key", loaded);
  }
  assign(api.ca_file, table.ca_file("ca_file"));
  assign(api.timeout, table.span("timeout", duration{1}));
  table.finish();
  if (api.url.empty()) table.finish({"url"});
  if (!offer.has_apps) table.finish({"token"});
  if (offer.has_apps && !loaded.without_secrets) check_app(table, api);
  return api;
}

void check_each_once(const section& table, std::string_view key, const std::vector<std::string>& names) {
  for (const std::string& name : names)
    if (std::ranges::count(names, lower_case(name), lower_case) > 1)
      table.fail(key, fmt::format("lists {} twice", name));
}

void check_repositories(const section& table, std::string_view key, const std::vector<std::string>& names,
                        const http::api_offer& offer) {
  const auto is_sound = [&offer](std::string name) {
    if (name.ends_with("/*")) name.back() = 'x';
    return name == "*" ||
           (name.contains('/') && http::is_plain_path(name, offer.nests_groups ? name.size() : 1));
  };
  if (names.empty() || !std::ranges::all_of(names, is_sound))
    table.fail(key, R"(must list at least one, each as in "owner/name", "owner/*" or "*")");
  check_each_once(table, key, names);
}

std::optional<http::reconciler_settings> read_poll(section& table, const http::api_offer& offer) {
  return table.texts("poll").transform([&](std::vector<std::string> names) {
    check_repositories(table, "poll", names, offer);
    return http::reconciler_settings{.repositories = std::move(names),
                                     .interval = std::chrono::seconds{10},
                                     .grace = {},
                                     .max_pages = most_pages,
                                     .polls = true};
  });
}

/// What `poll` has set are its defaults.
http::reconciler_settings read_reconciler(section& table, const http::api_offer& offer,
                                          const http::source& source) {
  http::reconciler_settings reconciler = source.head_reconciler.value_or(http::reconciler_settings{});
  if (reconciler.polls && table.has("repositories"))
    table.fail("repositories", "is what poll lists; keep one of the two");
  if (!reconciler.polls && source.api && !source.api->app_id.empty()) reconciler.repositories = {"*"};
  const bool has_default = !reconciler.repositories.empty();
  assign(reconciler.repositories, table.texts("repositories"));
  assign(reconciler.interval, table.span("interval", duration{1}));
  assign(reconciler.grace, table.span("grace"));
  assign(reconciler.lookback, table.span("lookback", duration{1}));
  assign(reconciler.max_pages, table.count("max_pages", {1, most_pages}));
  assign(reconciler.retry_failed, table.count("retry_failed", {0, most_second_chances}));
  assign(reconciler.cool_off, table.span("cool_off"));
  assign(reconciler.report_only, table.flag("report_only"));
  has_default ? table.finish() : table.finish({"repositories"});
  check_repositories(table, "repositories", reconciler.repositories, offer);
  if (table.has("cool_off") && reconciler.retry_failed == 0)
    table.fail("cool_off", "does nothing without retry_failed");
  return reconciler;
}

http::recovery_settings read_recovery(section& table, const http::api_offer& offer) {
  if (offer.hook_paths.empty())
    table.fail("", "needs a forge that lists its deliveries, and this one does not; use head_reconciler");
  http::recovery_settings recovery;
  assign(recovery.hooks, table.texts("hooks"));
  assign(recovery.interval, table.span("interval", duration{1}));
  assign(recovery.lookback, table.span("lookback", duration{1}));
  assign(recovery.max_pages, table.count("max_pages", {1, most_pages}));
  table.finish({"hooks"});
  const http::pattern paths = http::pattern::regex(std::string{offer.hook_paths}, false).value();
  if (recovery.hooks.empty() ||
      !std::ranges::all_of(recovery.hooks, [&](const std::string& hook) { return paths.matches(hook); }))
    table.fail("hooks", fmt::format("must list at least one path in the API, as in {}", offer.hook_example));
  check_each_once(table, "hooks", recovery.hooks);
  return recovery;
}

}  // namespace

void read_forge_access(section& table, const http::api_offer& offer, http::source& source, settings& loaded) {
  if (auto api = table.table("api")) source.api = read_api(*api, offer, loaded);
  source.verify_head = table.flag("verify_head").value_or(source.api && offer.times_lag);
  source.head_reconciler = read_poll(table, offer);
  if (auto reconciler = table.table("head_reconciler"))
    source.head_reconciler = read_reconciler(*reconciler, offer, source);
  if (auto recovery = table.table("recovery")) source.recovery = read_recovery(*recovery, offer);
}

}  // namespace headway::config

#include <memory>

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>
#include <fmt/core.h>

#include "store/base/text.hpp"
#include "tools/headway/terminal/session.hpp"

namespace headway::commands {
namespace {

struct retry_arguments {
  std::vector<std::string> ids;
  bool force = false;
  std::string all, lane;
  std::optional<duration> since;
  bool dry_run = false;
};

void retry_all(terminal::session& api, const retry_arguments& given) {
  boost::json::object request{{"state", given.all}, {"apply", !given.dry_run}};
  if (given.since) request["since"] = format_time(wall_time() - *given.since);
  std::int64_t count = 0;
  for (;;) {
    const client::document pass =
        api->post(client::lane_path(given.lane, "/retry"), boost::json::serialize(request));
    api.show(*pass, [](terminal::page&, const http::json_view&) {});
    count += pass->integer_at(given.dry_run ? "/eligible" : "/changed").value_or(0);
    const auto next = pass->string_at("/next");
    if (!next) break;
    request["cursor"] = *next;
  }
  if (!api.json())
    fmt::print("{} {}.\n", given.dry_run ? "Would retry" : "Retried", counted(count, given.all + " item"));
}

void retry_as_asked(terminal::session& api, const retry_arguments& given) {
  if (given.ids.empty() == given.all.empty())
    throw cli::usage_error{"give either the ids of items, or --all with a state"};
  if (given.all.empty()) {
    if (!given.lane.empty() || given.since || given.dry_run)
      throw cli::usage_error{"--lane, --since and --dry-run go with --all"};
    terminal::change_items(api, given.ids, "retry",
                           given.force ? R"({"now":true,"force":true})" : R"({"now":true})");
  } else {
    if (given.lane.empty()) throw cli::usage_error{"--all needs --lane"};
    if (given.force) throw cli::usage_error{"--force takes items by id, and does not go with --all"};
    retry_all(api, given);
  }
}

}  // namespace

cli::command retry_command() {
  const auto given = std::make_shared<retry_arguments>();
  return terminal::with_session(
      {.name = "retry",
       .group = "Operate",
       .summary = "Queue items again, at once and with all their attempts.",
       .examples = "headway retry 42\n"
                   "headway retry 42 --force\n"
                   "headway retry --all failed --lane webhooks --since 2h",
       .options = {{"id", "ID", "Items, as `headway items` lists them.", &given->ids},
                   {"--force", "", "Run them even if something newer covers them.", &given->force},
                   {"--all", "STATE", "Instead of ids: all of a lane's failed, parked or retryable items.",
                    &given->all},
                   {"--lane", "LANE", "The lane for --all.", &given->lane},
                   {"--since", "DURATION", "With --all, only those of this last while.", &given->since},
                   {"--dry-run", "", "With --all, only count them.", &given->dry_run}}},
      [given](terminal::session& api) { retry_as_asked(api, *given); });
}

}  // namespace headway::commands

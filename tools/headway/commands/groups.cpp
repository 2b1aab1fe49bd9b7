#include <boost/json/serialize.hpp>

#include "tools/headway/terminal/session.hpp"

namespace headway::commands {
namespace {

struct group_arguments {
  std::string lane;
  std::string name;
  std::string sort = "waiting";
  std::string cursor;
  std::int64_t limit = 20;
  std::optional<std::int64_t> weight, max_running, burst;
  std::string rate;
  bool pause = false;
  bool resume = false;
  bool reset = false;
};

/// As in `lane: rate, 40s more`.
std::string limit_in(const http::json_view& group) {
  std::string text = group.text_at("/limit");
  if (group.text_at("/limit_of") == "lane") text = "lane: " + text;
  if (group.at("/limited_until")) text += ", " + terminal::time_left_at(group, "/limited_until") + " more";
  return text;
}

terminal::row group_row(const http::json_view& group) {
  const std::string name = group.text_at("/name");
  const duration oldest{group.integer_at("/oldest_ready_ms").value_or(0)};
  return {name.empty() ? "(none)" : name,
          group.text_at("/waiting"),
          group.text_at("/running"),
          oldest > duration{} ? format_duration(oldest) : "",
          limit_in(group),
          group.text_at("/weight"),
          group.text_at("/max_running"),
          group.text_at("/rate"),
          group.text_at("/burst")};
}

void draw_groups(terminal::page& out, const http::json_view& reply) {
  std::vector<terminal::row> rows;
  for (const http::json_view& each : reply.at("/groups") ? reply.elements_at("/groups") : std::vector{reply})
    rows.push_back(group_row(each));
  if (rows.empty())
    out.line({std::string{"No group has any work."}});
  else
    out.table(
        {"GROUP", ">WAITING", ">RUNNING", ">OLDEST", "AT LIMIT", ">WEIGHT", ">MAX RUNNING", "RATE", ">BURST"},
        rows);
  if (const std::string next = reply.text_at("/next"); !next.empty())
    out.line({{"For the next ones, add --cursor " + next, terminal::tone::faint}});
}

/// A page that starts with the group, if that has work, a hold or an override.
std::optional<client::document> find_group(terminal::session& api, const group_arguments& given) {
  client::document found = api->get(client::lane_path(given.lane, "/groups") +
                                    client::query({{"cursor", given.name}, {"limit", "1"}}));
  return found->string_at("/groups/0/name") == given.name ? std::optional{std::move(found)} : std::nullopt;
}

/// Only what the flags set, so that what somebody else changes meanwhile stays.
boost::json::object overrides_for(const group_arguments& given) {
  boost::json::object set;
  if (given.weight) set["weight"] = *given.weight;
  if (given.max_running) set["max_running"] = *given.max_running;
  if (given.burst) set["burst"] = *given.burst;
  if (!given.rate.empty()) set["rate"] = given.rate;
  if (given.pause) set["paused"] = true;
  if (given.resume) set["paused"] = nullptr;
  return set;
}

void run_groups(terminal::session& api, const group_arguments& given) {
  const std::string path = client::lane_path(given.lane, "/groups");
  const boost::json::object overrides = overrides_for(given);
  const bool changes = given.reset || !overrides.empty();
  if (changes && given.name.empty()) throw cli::usage_error{"name the group to change"};
  if (given.pause && given.resume) throw cli::usage_error{"give --pause or --resume, not both"};
  if (!changes && !given.name.empty()) {
    const auto found = find_group(api, given);
    if (!found) throw cli::failure{"that group has no work, hold or override"};
    api.show(*(*found)->at("/groups/0"), draw_groups);
    return;
  }
  if (!changes) {
    api.show(*api->get(path + client::query({{"sort", given.sort},
                                             {"limit", std::to_string(given.limit)},
                                             {"cursor", given.cursor}})),
             draw_groups);
    return;
  }
  const std::string group = path + '/' + client::escape(given.name);
  api.show(*client::document{api->send({given.reset ? "PUT" : "PATCH", group, {}, serialize(overrides)})},
           draw_groups);
}

/// No row shows that.
void draw_pause(terminal::page& out, const http::json_view& lane) {
  if (lane.boolean_at("/paused") == true)
    out.line({{"Lane " + lane.text_at("/name") + " is paused, so none of its groups runs.",
               terminal::tone::yellow}});
}

}  // namespace

cli::command groups_command() {
  const auto given = std::make_shared<group_arguments>();
  return terminal::with_session(
      {.name = "groups",
       .group = "Operate",
       .summary = "List a lane's groups, or pause, limit or weight one.\n"
                  "A change is stored, and counts above the configuration until --reset.",
       .examples = "headway groups reviews --sort oldest\n"
                   "headway groups reviews acme --max-running 2 --rate 20/1h\n"
                   "headway groups reviews acme --pause",
       .options = {{"lane", "LANE", "The lane.", &given->lane, true},
                   {"name", "NAME", "The group to show or change.", &given->name},
                   {"--sort", "BY", "waiting (the default), oldest or name.", &given->sort},
                   {"--limit", "N", "How many to list, up to 1000. Default 20.", &given->limit},
                   {"--cursor", "CURSOR", "Go on where a list ended.", &given->cursor},
                   {"--weight", "N", "Its share of the workers.", &given->weight},
                   {"--max-running", "N", "How many of its items may be leased at once.",
                    &given->max_running},
                   {"--rate", "RATE", "How many may be handed out, such as 20/1h.", &given->rate},
                   {"--burst", "N", "How many of those may go at once.", &given->burst},
                   {"--pause", "", "Hand out none of its items.", &given->pause},
                   {"--resume", "", "End that.", &given->resume},
                   {"--reset", "", "Drop all that was changed here.", &given->reset}}},
      [given](terminal::session& api) {
        run_groups(api, *given);
        if (!api.json()) api.show(*api->get(client::lane_path(given->lane, "")), draw_pause);
      });
}

}  // namespace headway::commands

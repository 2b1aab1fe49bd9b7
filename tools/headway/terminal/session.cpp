#include "tools/headway/terminal/session.hpp"

#include <algorithm>
#include <memory>

#include <fmt/core.h>

#include "store/base/text.hpp"

namespace headway::terminal {

void session::show(const json_view& reply, const drawing& draw) const {
  page out;
  if (json_)
    out.line({std::string{reply.text()}});
  else
    draw(out, reply);
  out.print();
}

client::document session::explained(const client::document& item) {
  const std::string id = item->text_at("/id");
  const std::string which = client::query({{"key", item->text_at("/key")}, {"item", id}, {"limit", "1"}});
  const http::response reply =
      api_.send({"GET", client::lane_path(item->text_at("/lane"), "/lineage") + which});
  // It may have been removed by now.
  if (reply.status != 200) return item;
  const client::document lineage{reply};
  return lineage->text_at("/focus/id") == id ? client::document{{.body = lineage->text_at("/focus")}} : item;
}

session::lineage_meant session::lineage_for(const std::string& text, const std::string& lane) {
  if (text.empty()) return {};
  const client::document found = api_.get("/v1/search" + client::query({{"q", text}, {"lane", lane}}));
  std::vector<std::string> keys;
  for (const json_view& match : found->elements_at("/matches")) {
    const std::string by = match.text_at("/by");
    std::string key = match.text_at("/item/key");
    if ((by == "key" || by == "head") && std::ranges::count(keys, key) == 0) keys.push_back(std::move(key));
  }
  if (keys.empty() || std::erase(keys, text) > 0) return {text, "", keys};
  return {keys.front(), found->text_at("/commit"), {keys.begin() + 1, keys.end()}};
}

std::string session::item_for(const std::string& text, const std::string& lane) {
  const client::document found = api_.get("/v1/search" + client::query({{"q", text}, {"lane", lane}}));
  std::vector<json_view> matches = found->elements_at("/matches");
  // A pull request means its work, and not the publication of that work's result.
  const auto is_publication = [](const json_view& match) { return !match.at("/item/role"); };
  if (!std::ranges::all_of(matches, is_publication)) std::erase_if(matches, is_publication);
  if (matches.size() == 1) return matches.front().text_at("/item/id");
  if (matches.empty())
    throw cli::failure{
        fmt::format(R"(no item matches "{}"; `headway explain` says what is known of it)", text)};
  std::string choices;
  for (const json_view& match : matches)
    choices += fmt::format("\n  item {}, of {} in lane {}", match.text_at("/item/id"),
                           printable(match.text_at("/item/key")), match.text_at("/item/lane"));
  throw cli::failure{
      fmt::format(R"("{}" may mean several items; add --lane, or give an id:{})", text, choices)};
}

cli::command with_session(cli::command declared, std::function<void(session&)> act) {
  struct common {
    client::flags where;
    bool json = false;
  };
  const auto given = std::make_shared<common>();
  declared.options.push_back({"--json", "", "Print the API's JSON, one reply a line.", &given->json});
  declared.options = client::with_api_options(given->where, std::move(declared.options));
  declared.run = [given, act = std::move(act)] {
    session api{given->where, given->json};
    act(api);
    return 0;
  };
  return declared;
}

std::string item_path(std::string_view id, std::string_view rest) {
  return fmt::format("/v1/items/{}{}", client::escape(id), rest);
}

void change_items(session& api, const std::vector<std::string>& ids, std::string_view verb,
                  const std::string& body) {
  std::string refusals;
  for (const std::string& id : ids) {
    try {
      const client::document item = api->post(item_path(id, fmt::format("/{}", verb)), body);
      api.show(*item, [&](page& out, const json_view&) { draw_change(out, *api.explained(item)); });
    } catch (const client::error& refused) {
      // What is wrong with one item is no reason to leave the others.
      if (refused.code != refusal_code::not_found && refused.code != refusal_code::wrong_state) throw;
      refusals += fmt::format("{}{}", refusals.empty() ? "" : "\n", refused.what());
    }
  }
  if (!refusals.empty()) throw cli::failure{refusals};
}

cli::command pause_switch_command(cli::command declared) {
  const auto lane = std::make_shared<std::string>();
  declared.options = {{"lane", "LANE", "The lane's name.", lane.get(), true}};
  auto act = [lane, verb = declared.name](session& api) {
    api.show(*api->post(client::lane_path(*lane, '/' + verb)), [&](page& out, const json_view& reply) {
      const std::vector<std::string> obstacles = obstacles_in(reply);
      if (reply.boolean_at("/paused") == true || obstacles.empty()) {
        out.line({"Lane " + *lane, reply.boolean_at("/paused") == true ? " is paused." : " is running."});
        return;
      }
      out.line({"Lane " + *lane + " is resumed, but not all of its work can run."});
      for (const std::string& each : obstacles) out.line({{each, tone::yellow}});
    });
  };
  return with_session(std::move(declared), std::move(act));
}

}  // namespace headway::terminal

#include "tools/terminal/session.hpp"

#include <memory>

#include <fmt/core.h>

namespace headway::terminal {

void session::show(const json_view& reply, const drawing& draw) const {
  page out;
  if (json_)
    out.line({std::string{reply.text()}});
  else
    draw(out, reply);
  out.print();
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
  for (const std::string& id : ids)
    api.show(*api->post(item_path(id, fmt::format("/{}", verb)), body), [](page& out, const json_view& item) {
      out.line({"Item " + text_at(item, "/id") + " is now ", state_of(item), "."});
    });
}

cli::command item_command(cli::command declared) {
  const auto ids = std::make_shared<std::vector<std::string>>();
  declared.options = {{"id", "ID", "Items, as `headway items` lists them.", ids.get(), true}};
  auto act = [ids, verb = declared.name](session& api) { change_items(api, *ids, verb); };
  return with_session(std::move(declared), std::move(act));
}

cli::command pause_switch_command(cli::command declared) {
  const auto lane = std::make_shared<std::string>();
  declared.options = {{"lane", "LANE", "The lane's name.", lane.get(), true}};
  auto act = [lane, verb = declared.name](session& api) {
    api.show(*api->post(client::lane_path(*lane, '/' + verb)), [&](page& out, const json_view& reply) {
      out.line({"Lane " + *lane, reply.boolean_at("/paused") == true ? " is paused." : " is running."});
    });
  };
  return with_session(std::move(declared), std::move(act));
}

}  // namespace headway::terminal

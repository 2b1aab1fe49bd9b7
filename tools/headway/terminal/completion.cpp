#include "tools/headway/terminal/completion.hpp"

#include <algorithm>

#include "store/model/lane.hpp"
#include "tools/headway/terminal/fields.hpp"

namespace headway::terminal {
namespace {

word_list field_of_each(client::blocking& api, const std::string& target, std::string_view list,
                        std::string_view field) {
  word_list values;
  try {
    const client::document reply = api.get(target);
    for (const json_view& each : reply->elements_at(list)) values.push_back(each.text_at(field));
  } catch (const client::error&) {
    return {};  // The command itself will say what is wrong.
  }
  return values;
}

word_list values_for(const cli::option& option, client::blocking& api) {
  const std::string& what = option.value_name;
  if (what == "LANE") return field_of_each(api, "/v1/lanes", "/lanes", "/name");
  if (what == "KEY" || what == "ID")
    return field_of_each(api, "/v1/items?limit=200", "/items", what == "KEY" ? "/key" : "/id");
  if (what == "KIND") return {"supervisor", "writer", "lane", "lineage"};
  if (what == "ORDER") return {"mailbox", "handled", "restarts", "idle", "key"};
  word_list states;
  if (what == "STATE")
    for (const auto& [state, name] : enumerators<item_state>) states.emplace_back(name);
  return states;
}

}  // namespace

word_list complete(const std::vector<cli::command>& commands, client::blocking& api,
                   const word_list& before) {
  word_list choices;
  if (before.empty() || before == word_list{"help"}) {
    if (before.empty()) choices = {"help", "quit"};
    for (const cli::command& each : commands) choices.push_back(each.name);
    return choices;
  }
  const auto command = std::ranges::find(commands, before.front(), &cli::command::name);
  if (command == commands.end()) return {};
  for (const cli::option& option : command->options) {
    if (!option.name.starts_with('-')) {
      std::ranges::move(values_for(option, api), std::back_inserter(choices));
    } else if (option.name == before.back() && !option.value_name.empty()) {
      return values_for(option, api);
    } else if (option.name != "--api" && option.name != "--data") {
      choices.push_back(option.name);
    }
  }
  return choices;
}

}  // namespace headway::terminal

#include "tools/headway/terminal/passes.hpp"

#include <boost/json/serialize.hpp>
#include <fmt/format.h>

#include "store/base/text.hpp"

namespace headway::terminal {

std::vector<cli::option> choice_options(item_choice& into, std::string_view states) {
  return {{"id", "ID", "Items, as `headway items` lists them.", &into.ids},
          {"--all", "STATE", fmt::format("Instead of ids: all of a lane's {} items.", states), &into.all},
          {"--lane", "LANE", "The lane for --all.", &into.lane},
          {"--group", "NAME", "With --all, only this group's.", &into.group},
          {"--repository", "NAME", "With --all, only this repository's.", &into.repository},
          {"--since", "DURATION", "With --all, only those of this last while.", &into.since},
          {"--dry-run", "", "With --all, only count them.", &into.dry_run}};
}

bool pass_sums::add(const json_view& pass, boost::json::object& request) {
  ++passes;
  eligible += pass.integer_at("/eligible").value_or(0);
  changed += pass.integer_at("/changed").value_or(0);
  protected_by_lease += pass.integer_at("/protected").value_or(0);
  if (sample_keys.empty())
    for (const json_view& each : pass.elements_at("/sample")) sample_keys.push_back(each.text_at("/key"));
  const auto next = pass.string_at("/next");
  if (next) request["cursor"] = *next;
  return next.has_value();
}

pass_sums in_passes(session& api, const std::string& target, boost::json::object request) {
  for (pass_sums sums;;) {
    const client::document pass = api->post(target, boost::json::serialize(request));
    api.show(*pass, [](page&, const json_view&) {});
    if (!sums.add(*pass, request)) return sums;
  }
}

void change_chosen(session& api, const item_choice& chosen, std::string_view verb, std::string_view done,
                   const std::string& body) {
  if (chosen.ids.empty() == chosen.all.empty())
    throw cli::usage_error{"give either the ids of items, or --all with a state"};
  if (chosen.all.empty()) {
    if (!(chosen.lane + chosen.group + chosen.repository).empty() || chosen.since || chosen.dry_run)
      throw cli::usage_error{"--lane, --group, --repository, --since and --dry-run go with --all"};
    change_items(api, chosen.ids, verb, body);
    return;
  }
  if (chosen.lane.empty()) throw cli::usage_error{"--all needs --lane"};

  boost::json::object request{{"state", chosen.all}, {"apply", !chosen.dry_run}};
  if (chosen.since) request["since"] = format_time(wall_time() - *chosen.since);
  if (!chosen.group.empty()) request["group"] = chosen.group;
  if (!chosen.repository.empty()) request["repository"] = chosen.repository;
  if (chosen.skip_cancelled) request["skip_cancelled"] = true;
  const pass_sums sums =
      in_passes(api, client::lane_path(chosen.lane, fmt::format("/{}", verb)), std::move(request));
  if (!api.json())
    fmt::print("{} {}.\n", chosen.dry_run ? fmt::format("Would {}", verb) : std::string{done},
               counted(chosen.dry_run ? sums.eligible : sums.changed, chosen.all + " item"));
}

}  // namespace headway::terminal

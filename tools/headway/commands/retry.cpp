#include "store/base/text.hpp"
#include "tools/headway/terminal/passes.hpp"

namespace headway::commands {
namespace {

/// Whatever is no id is looked up as `explain` does it.
terminal::item_choice with_ids(terminal::session& api, terminal::item_choice chosen) {
  if (!chosen.all.empty()) return chosen;
  const std::string lane = chosen.lane;
  for (std::string& each : chosen.ids) {
    if (whole_number(each)) continue;
    each = api.item_for(each, lane);
    chosen.lane.clear();
  }
  return chosen;
}

}  // namespace

cli::command retry_command() {
  const auto chosen = std::make_shared<terminal::item_choice>();
  const auto force = std::make_shared<bool>();
  std::vector<cli::option> options = terminal::choice_options(*chosen, "failed, parked or retryable");
  options.push_back({"--force", "", "Run them even if something newer covers them.", force.get()});
  options.push_back({"--skip-cancelled", "", "With --all, leave those that an operator cancelled.",
                     &chosen->skip_cancelled});
  return terminal::with_session(
      {.name = "retry",
       .group = "Operate",
       .summary = "Queue items again, at once and with all their attempts.\n"
                  "In place of an id, a pull request means its newest push, and a commit its run. Name the "
                  "lane too if several have that.",
       .examples = "headway retry 42\n"
                   "headway retry 42 --force\n"
                   "headway retry acme/app#7 --lane webhooks\n"
                   "headway retry --all failed --lane webhooks --since 2h",
       .options = std::move(options)},
      [chosen, force](terminal::session& api) {
        if (*force && !chosen->all.empty())
          throw cli::usage_error{"--force takes items by id, and does not go with --all"};
        terminal::change_chosen(api, with_ids(api, *chosen), "retry", "Retried",
                                *force ? R"({"now":true,"force":true})" : R"({"now":true})");
      });
}

}  // namespace headway::commands

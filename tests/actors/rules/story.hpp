#pragma once

#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/rules/decide.hpp"
#include "store/ledger.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {

/// One line of a scenario, such as `push A t=1 before=B`.
struct story_line {
  explicit story_line(const std::string& text);

  std::string verb;
  std::vector<std::string> words;
  std::map<std::string, std::string> settings;

  std::optional<std::string> setting(const std::string& name) const;
  bool has(const std::string& word) const;
};

/// Plays a scenario's lines on one lineage. Each decision is committed to a real store, and the next
/// starts from what that gives back, so every line also crosses a restart.
class story {
public:
  /// What happened, in the words that a scenario expects after its arrow.
  std::string play(const std::string& text);

private:
  using move = std::string (story::*)(const story_line&);

  std::string configure(const story_line& line);
  std::string wait(const story_line& line);
  std::string arrive(const story_line& line);
  std::string resend(const story_line& line);
  std::string publish(const story_line& line);
  std::string import(const story_line& line);
  std::string claim(const story_line& line);
  std::string drain(const story_line& line);
  std::string end_lease(const story_line& line);
  std::string operate(const story_line& line);
  std::string set_fence(const story_line& line);
  std::string reconcile(const story_line& line);
  std::string clean_up(const story_line& line);
  std::string show_item(const story_line& line);
  std::string show_lineage(const story_line& line);
  std::string show_status(const story_line& line);
  std::string show_totals(const story_line& line);

  result<rules::answer> submit(rules::command asked);
  std::string admit(const std::string& name, rules::command asked);
  rules::lineage load();
  item_ptr named(const std::string& name);
  std::string names_of(const std::vector<item_ptr>& items) const;
  store::ledger& ledger();

  temp_folder folder_;
  lane_policy policy_{.name = {"lane"}};
  lineage_key key_{"acme/app#7"};
  std::shared_ptr<store::backend> store_;
  std::optional<store::ledger> ledger_;
  time_point now_{std::chrono::sys_days{std::chrono::year{2026} / 1 / 1}};
  std::map<item_id, std::string> names_;
  std::map<std::string, rules::enqueue> sent_;
  std::map<std::string, lease_token> tokens_;
  std::vector<serial> revisions_;
  std::vector<item_ptr> superseded_;  ///< By the line being played.
};

}  // namespace headway::test

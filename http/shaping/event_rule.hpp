// The rules that users write for a lane. They shape an event as it arrives, before anything is coalesced.
#pragma once

#include <atomic>
#include <map>
#include <memory>
#include <optional>
#include <span>
#include <vector>

#include "http/shaping/pattern.hpp"
#include "http/shaping/text_template.hpp"
#include "store/model/ids.hpp"

namespace headway::http {

/// Holds if one of the fact's values matches one of the patterns.
struct condition {
  fact_name of;
  std::vector<pattern> any_of;
};

/// What is not set is left to a later rule.
struct rule_effects {
  std::optional<bool> ignore;
  std::optional<item_role> role;
  std::optional<std::string> work;
  std::optional<text_template> key;
  std::optional<text_template> version;
  std::optional<duration> priority;
  std::optional<text_template> lock;
  std::optional<bool> once;
  std::optional<bool> writers_only;
};

struct event_rule {
  std::string name;  ///< As given, or else its position: `#1`.
  std::vector<condition> when;
  std::vector<condition> unless;
  rule_effects sets;
  std::shared_ptr<std::atomic<std::uint64_t>> matches = std::make_shared<std::atomic<std::uint64_t>>();

  [[nodiscard]] bool fits(event_view& event) const;
};

struct job_shaping;

/// What a lane makes of the events that reach it.
struct lane_shaping {
  std::vector<event_rule> event_rules;
  std::optional<text_template> group;
  std::shared_ptr<const job_shaping> job;  ///< In place of rules, for a job's lane.

  /// Empty if the lane has no groups, or the event lacks a part.
  [[nodiscard]] std::string group_of(event_view& event, const std::optional<lineage_key>& key) const;
};

using shaping_book = std::map<lane_name, lane_shaping>;

/// By the lane's template, for what does not come as a webhook. `payload` is JSON.
[[nodiscard]] std::string group_in(const shaping_book& book, const lane_name& lane,
                                   const std::optional<lineage_key>& key, const item_facts& facts,
                                   std::string_view payload);

/// For each effect, the first rule that sets it.
struct shaping {
  rule_effects chosen;
  std::vector<const event_rule*> matched;
  std::vector<std::string> shaped_by;  ///< The names of those that set something first.

  /// Takes those of the effects that are still open, and says whether there were any.
  bool take(const rule_effects& more);
};

[[nodiscard]] shaping apply_event_rules(std::span<const event_rule> event_rules, event_view& event);

}  // namespace headway::http

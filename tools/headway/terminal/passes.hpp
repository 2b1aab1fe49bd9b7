// `--all`: acting on many of a lane's items, a pass at a time.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include <boost/json/object.hpp>

#include "tools/headway/terminal/session.hpp"

namespace headway::terminal {

struct item_choice {
  std::vector<std::string> ids;
  std::string all;  ///< A state.
  std::string lane;
  std::string group;
  std::string repository;
  std::optional<duration> since;
  bool dry_run = false;
  bool skip_cancelled = false;
};

/// `ID`, `--all` and what narrows that. `states` is how the help names those that `--all` takes.
[[nodiscard]] std::vector<cli::option> choice_options(item_choice& into, std::string_view states);

/// What the passes of a request add up to.
struct pass_sums {
  std::int64_t passes = 0;
  std::int64_t eligible = 0;
  std::int64_t changed = 0;
  std::int64_t protected_by_lease = 0;
  std::vector<std::string> sample_keys;  ///< Of the first pass that had a sample.

  /// Takes a reply, and makes the request that of the next pass. False if there is none.
  bool add(const json_view& pass, boost::json::object& request);
};

/// Posts the request until no pass is left.
pass_sums in_passes(session& api, const std::string& target, boost::json::object request);

/// Posts to the verb's route for each id, or in passes for all. `done` is its past tense, such as `Retried`.
void change_chosen(session& api, const item_choice& chosen, std::string_view verb, std::string_view done,
                   const std::string& body = {});

}  // namespace headway::terminal

// What workers ask of the engine, and what they get back.
#pragma once

#include <cstddef>
#include <functional>
#include <optional>
#include <stop_token>
#include <string>
#include <vector>

#include "actors/rules/core/commands.hpp"
#include "store/model/item.hpp"
#include "store/model/limits.hpp"
#include "store/model/refusal.hpp"

namespace headway {

inline constexpr std::size_t max_batch_items = 256;

/// Gives a group's new overrides from its present ones, at the moment that they change.
using overrides_edit = std::function<limits(const limits&)>;

/// How long a request may wait for something to happen.
struct wait_limit {
  duration limit{};
  std::stop_source give_up{std::nostopstate};  ///< Ends the wait at once.
};

BOOST_DEFINE_ENUM_CLASS(stranger_handling, run, skip)

struct claim_request {
  lane_name lane;
  std::string worker;
  std::string claim_id;  ///< With `worker`, makes the claim repeatable.
  std::size_t max_items = 1;
  std::optional<duration> period;  ///< By default the lane's `lease`.
  wait_limit wait;

  /// Sets memory aside for payloads of that many bytes in all, or says that there is none. It is called on an
  /// actor's thread, before anything is leased.
  std::function<bool(std::size_t)> make_room = [](std::size_t) { return true; };
  duration grace{};
  stranger_handling strangers = stranger_handling::run;
};

[[nodiscard]] inline std::unexpected<refusal> no_room_for_reply() {
  return refuse(refusal_code::unavailable, "the server is busy; claim again, or raise max_buffered");
}

/// Has no items, and no token, if there was nothing to do.
struct grant {
  lease_token token;
  duration period{};
  duration expires_in{};
  std::vector<item_ptr> items;
  std::vector<item_ptr> untrusted;  ///< The first of those that the claim has skipped as that.
};

struct heartbeat_request {
  lane_name lane;
  lease_token token;
  wait_limit wait;  ///< For a member to go stale that the worker has not been told about.
  progress said;
  std::optional<item_id> about;  ///< The member that `said` is about; nothing for all.
};

struct heartbeat_reply {
  duration expires_in{};
  std::vector<item_id> stale;  ///< Those that are cancelled too.
  std::vector<item_id> cancelled;
  std::vector<item_id> closed;  ///< Those of the stale that a close covers.
};

struct member_report {
  std::optional<std::string> id;  ///< An item id or a legacy key; nothing for all unfinished members.
  outcome reported = outcome::completed;
  std::string error;
  std::optional<duration> retry_in;
  std::optional<hold_scope> hold;  ///< Nothing of that is handed out until `retry_in` is over.
  std::optional<rules::reported_result> result;
  progress last_words;
  verdict found = verdict::passed;
  std::optional<skip_reason> skipped_for;
};

struct finish_request {
  lane_name lane;
  lease_token token;
  std::vector<member_report> reports;  ///< Either one without an id, or all with one.
};

struct member_result {
  std::string id;
  result<item_state> state;
};

}  // namespace headway

#pragma once

#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include "actors/forge_lookup.hpp"
#include "actors/inspection.hpp"
#include "actors/observer.hpp"
#include "actors/reply.hpp"
#include "actors/requests.hpp"
#include "actors/rules/core/commands.hpp"
#include "store/backend/backend.hpp"
#include "store/base/text.hpp"
#include "store/model/policy.hpp"

namespace caf {
class actor_system;
}

namespace headway {

namespace actors {
struct context;
}

/// What a handover needs from those who know JSON. They run on the courier's thread.
struct handover_forms {
  /// The payload of a notice about an item.
  std::function<std::string(const item&)> describe = [](const item& x) { return to_string(x.id); };
  /// That of the write of its commit's status.
  std::function<std::string(const item&)> order_status = [](const item& x) { return to_string(x.id); };

  /// The group of an arrival in that lane.
  std::function<std::string(const lane_name&, const lineage_key&, const item_facts&,
                            std::string_view payload)>
      group_of = [](const auto&...) { return ""; };
};

/// What can be changed while the engine runs.
struct engine_settings {
  std::vector<lane_policy> lanes;
  std::size_t max_batch_bytes = std::size_t{32} << 20U;
  std::map<std::string, forge_lookup> forges;  ///< By the name of a source that has something to ask.
  handover_forms forms;
  /// What an item's source reads in its payload, if it can. It runs on a reader's thread.
  std::function<std::optional<item_facts>(const item&, body)> read_again = [](const auto&...) {
    return std::nullopt;
  };
};

struct engine_options : engine_settings {
  std::shared_ptr<observer> watcher = std::make_shared<observer>();

  /// Called once, on an actor's thread, when a commit's fate is unknown. The engine answers
  /// `unavailable` from then on; only a new one can go on from what the store really has.
  std::function<void(const std::string& cause)> on_failure = [](const std::string&) {};

  /// An idle lineage actor stops after this long, or sooner while its lane's actors hold more than
  /// `max_resident_items`, in which an actor itself counts as a few. Long lineages that have work left are
  /// dear to load again, and may hold twelve times as many between them.
  duration idle_timeout = std::chrono::seconds{30};
  std::size_t max_resident_items = 100'000;

  // All that is not deterministic, so that a simulation can replace it.
  std::function<time_point()> clock = wall_time;
  std::function<lease_token()> new_token = [] { return lease_token{random_hex(16)}; };
  std::optional<std::uint64_t> jitter_seed;
  bool own_threads = true;  ///< For the actors that wait for the store.
};

/// The actors, as the rest of the program sees them. Any thread may call it, and no call waits.
/// An answer comes only once what it rests on is synced, and every later request sees that state.
/// An unknown lane is `not_found`.
class engine {
public:
  /// Resumes whatever the store holds, leases included. Throws `store::failure` and `store::damaged`.
  engine(caf::actor_system& system, std::shared_ptr<store::backend> store, engine_options options);

  /// Tells the actors to stop. What they have not answered by then is `unavailable`.
  ~engine();
  engine(const engine&) = delete;
  engine& operator=(const engine&) = delete;

  /// Takes other settings, all or none, and keeps every lease. A lane that they lack is no longer
  /// `configured`. It reads the store, so it is not for a thread that must not wait, and one thread at a time
  /// may call it. Once it has been answered, the lanes have the new settings.
  void reconfigure(engine_settings changed, reply<void> answer);

  /// Those that are configured, in their order, and then the others that have had work. A policy lasts as
  /// long as the engine.
  [[nodiscard]] std::vector<const lane_policy*> lanes() const;
  [[nodiscard]] const lane_policy* find_lane(const lane_name& name) const;
  [[nodiscard]] time_point now() const;

  /// To read from, with a `store::view`, on a thread that may wait.
  [[nodiscard]] store::backend& store() const;

  /// The first of `count` new serials in a row.
  [[nodiscard]] serial draw_serials(serial count) const;

  /// Has a lineage decide a command that suits its lane's kind. Without a key, the lineage is a new one.
  void submit(const lane_name& lane, std::optional<lineage_key> key, rules::command asked,
              reply<rules::answer> answer) const;

  void claim(claim_request asked, reply<grant> answer) const;
  void heartbeat(heartbeat_request asked, reply<heartbeat_reply> answer) const;

  /// Is refused as a whole only if the store is; then it can be repeated.
  void finish(finish_request asked, reply<std::vector<member_result>> answer) const;

  void set_paused(const lane_name& lane, bool paused, reply<void> answer) const;

  /// Replaces a group's overrides; empty ones drop them.
  void override_group(const lane_name& lane, std::string name, overrides_edit edit, reply<void> answer) const;

  /// Commits changes that are about no lineage, such as notes, in the order of the calls.
  void save(store::transaction changes, reply<void> answer) const;

  void inspect_lane(const lane_name& lane, lineage_query query, reply<lane_reading> answer) const;
  void inspect_groups(const lane_name& lane, group_query query, reply<groups_reading> answer) const;
  void inspect_supervisor(lease_query query, reply<supervisor_reading> answer) const;
  void inspect_writer(reply<writer_reading> answer) const;

  /// `not_found` unless its actor is running: looking wakes nothing.
  void inspect_lineage(const lane_name& lane, lineage_key key, reply<lineage_reading> answer) const;

  /// Kills a lineage's actor if it is running, as a fault would.
  void kill_lineage(const lane_name& lane, lineage_key key) const;

private:
  caf::actor_system& system_;
  std::shared_ptr<actors::context> context_;
};

}  // namespace headway

#pragma once

#include <atomic>
#include <map>
#include <memory>

#include "actors/engine.hpp"
#include "actors/runtime/protocol.hpp"
#include "store/ledger.hpp"

namespace headway::actors {

/// What the actors of one engine share. It is complete before the first message is sent, and only
/// `failed` changes afterwards, so it needs no lock.
struct context {
  engine_options options;
  std::shared_ptr<store::backend> store;
  std::unique_ptr<store::ledger> ledger;  ///< Only the writer commits; anybody draws serials.

  /// A commit's fate is unknown, so neither memory nor the store is known to be as synced.
  mutable std::atomic<bool> failed = false;

  /// Ends the keys of items that stand alone, so that no producer picks one by chance.
  std::string key_suffix = options.jitter_seed ? "seeded" : random_hex(4);

  writer_actor writer;
  reader_actor reader;
  supervisor_actor supervisor;
  janitor_actor janitor;
  courier_actor courier;
  std::map<lane_name, lane_actor> lanes;

  [[nodiscard]] time_point now() const { return options.clock(); }

  [[nodiscard]] const lane_policy* policy_of(const lane_name& name) const {
    for (const lane_policy& lane : options.lanes)
      if (lane.name == name) return &lane;
    return nullptr;
  }
};

[[nodiscard]] inline std::unexpected<refusal> engine_has_failed() {
  return refuse(refusal_code::unavailable,
                "a write to the store has failed; send the request again in a moment");
}

using context_ptr = std::shared_ptr<const context>;

}  // namespace headway::actors

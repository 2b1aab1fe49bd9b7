#pragma once

#include <memory>

#include "http/engine/async_engine.hpp"
#include "http/forges/api_client.hpp"
#include "http/forges/webhook.hpp"
#include "http/webhooks/shape.hpp"

namespace headway::http {

/// What a lane knows of a pull request.
struct pull_standing {
  bool current = false;  ///< It has the head, and nothing covers that; or a rule has ignored it.
  item_ptr failed;       ///< The head's item, if that has failed by itself and none has fared better.
  bool open = false;     ///< It has had work, and no close since.
  std::optional<time_point> told_at;  ///< The latest time in a webhook about its state.
  std::optional<std::string> base;    ///< That of the head's latest item.
  bool has_webhooks = false;          ///< Of a branch: not all of its latest items were found by polling.
};

/// How the delivery id of a branch's push begins, if polling has found it.
inline constexpr std::string_view polled_push_prefix = "polled-";

/// What recovery needs of the engine.
class queue_access {
public:
  virtual ~queue_access() = default;

  /// Spells its key as `enqueue` would.
  virtual void follow_repository(delivery&) {}
  virtual task<result<pull_standing>> standing_of(lane_name lane, lineage_key key, std::string head) = 0;
  /// The lanes that have an item of this source with that delivery id.
  virtual task<result<std::set<lane_name>>> lanes_with(std::string delivery_id) = 0;
  virtual task<result<void>> enqueue(std::vector<delivery> made) = 0;
  virtual task<result<void>> try_again(item_ptr failed) = 0;
  /// Empty if none has been stored.
  virtual task<result<std::string>> load_note(std::string name) = 0;
  virtual task<result<void>> store_note(std::string name, std::string text) = 0;
};

[[nodiscard]] std::unique_ptr<queue_access> access_to(const async_engine& queue, std::string source_name);

/// What each lane makes of a webhook that the forge's API has told of, and that so needs no proof. It is
/// signed as the forge would have, for a bot that checks. Nothing if it cannot be read.
[[nodiscard]] std::vector<delivery> deliveries_of(const source& from, webhook told, time_point now,
                                                  std::string_view asked_as = {});

/// A fault of the store, after which the pass is best made again.
[[nodiscard]] std::unexpected<api_error> not_stored(const refusal& why);

}  // namespace headway::http

// What each lane makes of a webhook, by its own rules and then by the source's settings.
#pragma once

#include <optional>
#include <vector>

#include "http/forges/provider.hpp"

namespace headway::http {

/// A verified webhook, ready to enqueue in one lane.
struct delivery {
  bool ignored = false;      ///< Then it has no body.
  std::string ignored_by;    ///< As in `the rule "no drafts"`. Empty for a ping.
  bool brings_head = false;  ///< As its provider reads it, whatever role the lane gives it.
  lane_name lane;
  std::optional<lineage_key> key;  ///< Without one it stands alone, and is plain.
  item_facts facts;                ///< `delivery_id` is empty if the sender gives none.
  packed_body body;
  bool reopens_completed = false;  ///< The sender repeats a delivery only when someone asks it to.

  /// `key` has the repository's name as the payload gives it. From this it is made again under another.
  std::string subject;                ///< Empty if a rule made the key.
  std::optional<text_template> lock;  ///< The same for `facts.lock`.

  std::vector<const event_rule*> matched;
};

[[nodiscard]] lineage_key key_in(std::string_view source_name, std::string_view repository,
                                 std::string_view subject);

/// One for each lane of the first route that takes the event, or else of the source. None has its body yet.
[[nodiscard]] std::vector<delivery> shape(const source& from, const parsed_webhook& read, event_view& event);

}  // namespace headway::http

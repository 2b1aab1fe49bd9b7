#pragma once

#include <cstddef>
#include <optional>

#include "http/forges/source.hpp"
#include "http/wire/message.hpp"
#include "store/model/body.hpp"
#include "store/model/facts.hpp"
#include "store/model/refusal.hpp"

namespace headway::http {

/// A verified webhook, ready to enqueue.
struct delivery {
  bool ignored = false;  ///< Then it has only its facts.
  lane_name lane;
  std::optional<lineage_key> key;  ///< Without one it stands alone, and is plain.
  item_facts facts;                ///< `delivery_id` is empty if the sender gives none.
  packed_body body;
  bool reopens_completed = false;  ///< The sender repeats a delivery only when someone asks it to.

  /// `key` has the repository's name as the payload gives it. From these it is made again under another.
  std::string repository_id;
  std::string subject;
};

[[nodiscard]] lineage_key key_in(std::string_view source_name, std::string_view repository,
                                 std::string_view subject);

/// Checks the signature over the raw bytes, unless the server is `open`, and only then reads them.
/// Whatever is signed, has its provider's headers and is JSON is accepted: a key or a fact past
/// its limit is shortened to one that is just as unique, and a fact that cannot be read is left out.
[[nodiscard]] result<delivery> receive(const source& from, const request& message, bool open, time_point now);

}  // namespace headway::http

#pragma once

#include <cstddef>
#include <functional>
#include <limits>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "store/backend/backend.hpp"
#include "store/format/records.hpp"

namespace headway::store {

inline constexpr std::size_t no_limit = std::numeric_limits<std::size_t>::max();

/// Selects the items that match every field given.
struct item_filter {
  std::optional<std::vector<lane_name>> lanes;
  std::optional<lineage_key> key;
  std::optional<item_state> state;
  std::optional<std::string> delivery_id;
  std::optional<std::string> head_prefix;
  std::function<bool(const item&)> also;  ///< A further test, for which there is no index.
  std::optional<item_id> before;          ///< The cursor: only older ids.
  std::size_t limit = 100;
};

struct item_page {
  std::vector<item_ptr> items;  ///< Newest first. A page may be short although more follow.
  std::optional<item_id> next;
};

/// One bounded part of a long scan.
template <class T>
struct part {
  std::vector<T> found;
  std::optional<std::string> next;  ///< Where the following part begins.
};

struct ended_item {
  item_id id;
  lineage_key key;
};

struct found_lineage {
  lane_name lane;
  lineage_key key;
  time_point active_at;
};

/// Reads records from one snapshot, under that snapshot's conditions. Asking for one record throws
/// `damaged` if it is; asking for many leaves the damaged ones out, so that they block nothing.
class view {
public:
  explicit view(backend& store) : snapshot_{store.read()} {}

  /// Null if there is none, or it has been removed.
  [[nodiscard]] item_ptr find_item(item_id id);
  [[nodiscard]] std::optional<body> find_body(body_id id);
  /// Empty if it was dropped, or is damaged.
  [[nodiscard]] output output_of(item_id id, const output_ref& which);
  [[nodiscard]] std::optional<std::string> find_note(std::string_view name);
  [[nodiscard]] std::vector<repository_name> repository_names();
  [[nodiscard]] std::vector<chart_hour> charts();
  /// Oldest first.
  [[nodiscard]] std::vector<ignored_webhook> ignored_webhooks();
  [[nodiscard]] std::vector<named_limit_record> limits_of(const lane_name& lane);
  [[nodiscard]] std::optional<std::int64_t> find_meta(std::string_view key);
  [[nodiscard]] std::map<lane_name, lane_record> lanes();
  /// With `each_end`, only that many of the items that it has held longest, and as many of the latest.
  [[nodiscard]] stored_lineage lineage(const lane_name& lane, const lineage_key& key,
                                       std::size_t each_end = no_limit);
  /// Without its items. Nothing if it is damaged.
  [[nodiscard]] std::optional<lineage_record> record_of(const lane_name& lane, const lineage_key& key);
  [[nodiscard]] item_page list(const item_filter& filter);
  /// The oldest ids of the items that a lineage holds, or of its others.
  [[nodiscard]] std::vector<item_id> ids_of(const lane_name& lane, const lineage_key& key, bool held,
                                            std::size_t limit = no_limit);

  // These include what only the mark still has.
  [[nodiscard]] std::vector<item_ptr> items(std::span<const item_id> ids);
  [[nodiscard]] std::vector<item_ptr> with_head(const lane_name& lane, const lineage_key& key,
                                                std::string_view head);
  /// Of all the lane's lineages, with those that have only learnt that head.
  [[nodiscard]] std::vector<item_ptr> of_commit(const lane_name& lane, std::string_view head);

  /// The lineage's items with that tuple or a greater one, lowest first.
  [[nodiscard]] std::vector<item_ptr> from_tuple(const lane_name& lane, const lineage_key& key,
                                                 const review_tuple& tuple, std::size_t limit);
  [[nodiscard]] std::vector<item_ptr> reported_under(const lane_name& lane, const lease_token& token);
  [[nodiscard]] std::vector<item_ptr> leased(const lane_name& lane);
  [[nodiscard]] std::set<std::string> imported_among(const lane_name& lane,
                                                     std::span<const std::string> legacy_keys);

  /// Nothing if no lineage has that key for its results.
  [[nodiscard]] std::optional<result_row> result_owner(const lineage_key& spelled);

  /// Those of the keys that each of the lanes has, in their order.
  [[nodiscard]] std::vector<found_lineage> lineages_among(std::span<const lane_name> lanes,
                                                          std::span<const lineage_key> keys);
  /// Looks at the key of every lineage, and reads the records of the first `limit` that are wanted.
  [[nodiscard]] std::vector<found_lineage> lineages_where(
      const std::function<bool(const lane_name&, const lineage_key&)>& wanted, std::size_t limit);

  // Long scans. `from` is empty, or the `next` of the part before.
  [[nodiscard]] part<ready_row> ready(const lane_name& lane, const std::string& from, std::size_t limit);
  [[nodiscard]] part<lineage_row> lineages(const lane_name& lane, const std::string& from, std::size_t limit);
  [[nodiscard]] part<handover> handovers(const lane_name& to, const std::string& from, std::size_t limit);
  [[nodiscard]] part<ended_item> ended_before(const lane_name& lane, time_point time, const std::string& from,
                                              std::size_t limit);
  [[nodiscard]] part<lineage_key> dormant_before(const lane_name& lane, time_point time,
                                                 const std::string& from, std::size_t limit);
  [[nodiscard]] part<delivery_alias> aliases_before(const lane_name& lane, time_point time,
                                                    const std::string& from, std::size_t limit);

  /// For what works on rows: preconditions, checks and copies.
  [[nodiscard]] snapshot& rows() { return *snapshot_; }

private:
  std::optional<std::string> find(table in, const std::string& key);
  std::vector<item_id> ids_in(table index, const key_range& range);
  std::vector<item_id> candidates(const item_filter& filter, std::size_t limit);

  std::unique_ptr<snapshot> snapshot_;
  std::optional<bool> ready_is_sound_;  ///< Once that has been looked at.
};

}  // namespace headway::store

// What the behaviour suite runs on. Its cases are tagged [every-store], and know no backend.
#pragma once

#include <cstdint>
#include <map>
#include <memory>
#include <string>
#include <vector>

#include "store/ledger.hpp"
#include "store/view.hpp"
#include "tests/support/postgres.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {

inline const lane_name hooks{"hooks"};
inline const lane_name results{"results"};

/// So many seconds into 2024.
[[nodiscard]] time_point at_second(int second);

[[nodiscard]] std::vector<item_id> ids_of(const std::vector<item_ptr>& items);

/// An empty store, in the PostgreSQL database at `url` or, without one, in LMDB.
class any_store {
public:
  explicit any_store(std::uint64_t max_size = std::uint64_t{64} << 20U, std::string url = chosen_store())
      : url_{std::move(url)}, max_size_{max_size} {
    reopen();
  }

  /// Closes it, and opens it again.
  void reopen();

  store::backend& backend() { return *backend_; }
  store::view view() { return store::view{*backend_}; }

  /// Throws if there is no room.
  void write(const std::vector<store::row>& rows);
  std::vector<store::entry> entries(store::table of);

private:
  temp_folder folder_;
  std::string url_;
  std::uint64_t max_size_;
  std::unique_ptr<store::backend> backend_;
};

/// A store with a ledger, and the lanes `hooks` and `results`. It makes changes as the rules would.
class any_ledger : public any_store {
public:
  explicit any_ledger(std::uint64_t max_size = std::uint64_t{64} << 20U, std::string url = chosen_store())
      : any_store{max_size, std::move(url)} {
    restart();
  }

  void restart(const std::map<lane_name, lane_kind>& lanes = {{hooks, lane_kind::coalescing},
                                                              {results, lane_kind::publication}});
  store::ledger& ledger() { return *ledger_; }

  /// Pending, with a new id, and not yet stored.
  item new_item(std::string key, std::string delivery_id = {}, const lane_name& lane = hooks);

  /// These rest on the lineage as it is stored now. `touch` changes nothing but its stamp.
  store::lineage_change touch(const lane_name& lane, const lineage_key& key);
  store::lineage_change insertion(item added, std::string_view body = "{}");
  store::lineage_change update(const item& changed);
  store::lineage_change erasure(item_id id);

  store::commit_result commit(store::change one);
  /// Throws unless it is done.
  void apply(store::change one);
  /// Returns the item as it was stored.
  item add(item added, std::string_view body = "{}");

private:
  std::unique_ptr<store::ledger> ledger_;
};

}  // namespace headway::test

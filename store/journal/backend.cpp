#include "store/journal/backend.hpp"

#include <algorithm>
#include <deque>
#include <mutex>
#include <utility>

#include "store/base/log.hpp"
#include "store/format/keys.hpp"
#include "store/format/rows.hpp"
#include "store/format/seal.hpp"
#include "store/journal/snapshot.hpp"

namespace headway::store {
namespace {

/// Rows share more pages the more of them are carried together, so the journal grows with the store,
/// within these bounds. Memory holds twice as many pages at most.
constexpr std::size_t min_journal_pages = 32;
constexpr std::size_t max_journal_pages = 8192;
constexpr std::uint64_t store_bytes_per_journal_page = std::uint64_t{64} << 10U;

/// What a commit carries and erases beyond twice what it adds, so that the journal always shrinks.
constexpr std::size_t min_rows_carried = 32;
constexpr std::size_t min_pages_erased = 4;

/// The size of the commits that empty the journal on closing, as if they added this many rows.
constexpr std::size_t closing_pace = 16'384;

/// The row that counts commits, and so tells a snapshot which overlay is its own.
const std::string& generation_key() {
  static const std::string key{journal_keys};
  return key;
}

std::string generation_value(std::int64_t generation) {
  return seal(generation_key(), key_of(generation));
}

std::string page_key(std::int64_t number) {
  return generation_key() + key_of(number);
}

/// All that changes with a commit, but for the numbers of the pages that are stored.
struct journal_state {
  overlay recent;
  std::int64_t generation = 0;
  std::int64_t next_page = 0;
  std::size_t unfrozen_pages = 0;
  std::size_t page_limit = min_journal_pages;  ///< Of those.
  merged_rows uncarried;                       ///< The frozen rows that are yet to go into the tables.
  std::int64_t frozen_until = 0;
  std::int64_t spent_until = 0;  ///< Pages before this one are all in the tables.
};

using state_ptr = std::shared_ptr<const journal_state>;

/// A damaged page is never erased here, so that it is reported until the store has been repaired.
journal_state replay(snapshot& tables, std::deque<std::string>& page_keys) {
  journal_state state;
  tables.walk(table::meta, [&](std::string_view key, std::string_view value) {
    if (key < journal_keys) return;
    try {
      if (key == generation_key()) {
        state.generation = id_ending(unseal(key, value)).value;
        return;
      }
      state.next_page = id_ending(key).value + 1;
      state.recent.add(from_pages({std::string{unseal(key, value)}}));
      page_keys.emplace_back(key);
      ++state.unfrozen_pages;
    } catch (const damaged& cause) {
      spdlog::error("the journal is damaged, so work may be stranded; run headway check --repair: {}",
                    cause.what());
    }
  });
  return state;
}

/// A store of another format is opened only to be refused, and must be left as it is.
bool is_foreign(backend& tables) {
  const std::string key{format_key};
  const std::optional<std::string> stored = tables.read()->get(table::meta, {&key, 1}).front();
  return stored && !is_known_format(decode<std::int64_t>(key, *stored));
}

class journaled_backend final : public backend {
public:
  journaled_backend(std::unique_ptr<backend> tables, open_mode mode) : tables_{std::move(tables)} {
    if (mode != open_mode::read)
      committed_ = std::make_shared<const journal_state>(replay(*tables_->read(), page_keys_));
  }

  journaled_backend(const journaled_backend&) = delete;
  journaled_backend& operator=(const journaled_backend&) = delete;

  ~journaled_backend() override {
    try {
      if (!committed_ || in_doubt_ || page_keys_.empty() || is_foreign(*tables_)) return;
      for (bool room = true; room && !page_keys_.empty();) room = commit({}, pace::closing);
    } catch (const std::exception& cause) {
      spdlog::warn("the journal was not emptied, so the next start reads it back: {}", cause.what());
    }
  }

  std::unique_ptr<snapshot> read() override {
    std::unique_lock lock{publishing_};
    std::unique_ptr<snapshot> stored = tables_->read();
    state_ptr state = committed_;
    const state_ptr next = in_doubt_;
    lock.unlock();

    if (std::deque<std::string> unused; !state)  // Another process may be writing.
      state = std::make_shared<const journal_state>(replay(*stored, unused));
    else if (next &&
             stored->get(table::meta, {&generation_key(), 1}).front() == generation_value(next->generation))
      state = next;
    return overlaid(std::move(stored), {state, &state->recent});
  }

  usage space() override { return tables_->space(); }
  bool has_room_for(std::size_t bytes, std::size_t promised) override {
    return tables_->has_room_for(bytes, promised);
  }

  /// If space is short, skips moving journal rows to their tables, so that the change itself still fits.
  bool write(std::span<const row> rows) override {
    return commit(rows, pace::steady) || commit(rows, pace::none);
  }

private:
  enum class pace { none, steady, closing };

  bool commit(std::span<const row> rows, pace carrying) {
    if (!committed_ || in_doubt_) throw failure{"the store is only read, or an earlier write has failed"};
    journal_state next = *committed_;
    std::vector<row> direct;
    std::vector<const row*> journaled;
    direct.reserve(2 * rows.size());
    for (const row& each : rows)
      if (is_journaled(each.in))
        journaled.push_back(&each);
      else
        direct.push_back(each);

    const std::vector<std::string> added = append(next, journaled, direct);
    std::size_t erased = 0;
    if (carrying != pace::none) {
      const bool closing = carrying == pace::closing;
      carry(next, closing ? closing_pace : journaled.size(), closing, direct);
      erased = erase_spent(next, closing ? closing_pace : added.size(), direct);
    }
    // It comes last so that it counts, also when a repair erases this row.
    direct.push_back({table::meta, generation_key(), generation_value(++next.generation)});
    normalise(direct);

    publish(committed_, std::make_shared<const journal_state>(std::move(next)));
    const bool written = tables_->write(direct);
    publish(written ? in_doubt_ : committed_, nullptr);
    if (!written) return false;
    page_keys_.erase(page_keys_.begin(), page_keys_.begin() + static_cast<std::ptrdiff_t>(erased));
    page_keys_.insert(page_keys_.end(), added.begin(), added.end());
    return true;
  }

  /// Returns the keys of the new pages.
  static std::vector<std::string> append(journal_state& next, std::span<const row* const> rows,
                                         std::vector<row>& out) {
    std::vector<std::string> pages = to_pages(rows);
    std::vector<std::string> keys;
    for (const std::string& page : pages) {
      keys.push_back(page_key(next.next_page++));
      out.push_back({table::meta, keys.back(), seal(keys.back(), page)});
    }
    next.unfrozen_pages += pages.size();
    if (!pages.empty()) next.recent.add(from_pages(std::move(pages)));
    return keys;
  }

  void carry(journal_state& next, std::size_t rows_added, bool all, std::vector<row>& out) {
    if (next.uncarried.empty()) {
      if (!all && next.unfrozen_pages < next.page_limit) return;
      next.page_limit = page_limit();
      next.uncarried = next.recent.freeze();
      next.frozen_until = next.next_page;
      next.unfrozen_pages = 0;
    }
    for (std::size_t left = min_rows_carried + 2 * rows_added; left > 0 && !next.uncarried.empty(); --left) {
      const journal_row each = next.uncarried.take();
      out.push_back({each.in(), std::string{each.key()}, std::optional<std::string>{each.value()}});
    }
    if (!next.uncarried.empty()) return;
    next.recent.drop_frozen();
    next.spent_until = next.frozen_until;
  }

  /// Oldest first, so that the pages which remain always hold the latest writes.
  std::size_t erase_spent(const journal_state& next, std::size_t pages_added, std::vector<row>& out) const {
    const std::size_t limit = std::min(page_keys_.size(), min_pages_erased + 2 * pages_added);
    const std::string end = page_key(next.spent_until);
    std::size_t count = 0;
    for (; count < limit && page_keys_[count] < end; ++count)
      out.push_back({table::meta, page_keys_[count], std::nullopt});
    return count;
  }

  std::size_t page_limit() {
    return std::clamp<std::uint64_t>(tables_->space().used / store_bytes_per_journal_page, min_journal_pages,
                                     max_journal_pages);
  }

  void publish(state_ptr committed, state_ptr in_doubt) {
    const std::scoped_lock lock{publishing_};
    committed_.swap(committed);
    in_doubt_.swap(in_doubt);
  }

  std::unique_ptr<backend> tables_;
  std::deque<std::string> page_keys_;  ///< Of the pages that are stored, oldest first.
  std::mutex publishing_;              ///< A snapshot begun under it is of one of these two states.
  state_ptr committed_;                ///< Null if the store is only read.
  state_ptr in_doubt_;                 ///< While a write is under way, and after one has failed.
};

}  // namespace

std::unique_ptr<backend> with_journal(std::unique_ptr<backend> tables, open_mode mode) {
  return std::make_unique<journaled_backend>(std::move(tables), mode);
}

}  // namespace headway::store

#include "store/upgrade.hpp"

#include <array>
#include <functional>

#include "store/base/log.hpp"
#include "store/copy.hpp"
#include "store/format/earlier_notes.hpp"
#include "store/format/lenient.hpp"
#include "store/meta.hpp"
#include "store/sequence.hpp"

namespace headway::store {
namespace {

/// Each page has a snapshot of its own, so that the store can reuse the room of what is erased meanwhile.
void each_row(backend& store, table of, const std::function<void(const entry&)>& visit) {
  constexpr std::size_t rows_per_read = 64;
  for (key_range rest{.limit = rows_per_read};;) {
    const std::vector<entry> page = store.read()->scan(of, rest);
    for (const entry& each : page) visit(each);
    if (page.size() < rest.limit) return;
    rest.from = page.back().key + '\0';
  }
}

/// Format 1 let the revisions of other producers get ahead of the sequence.
serial past_every_fence(backend& store, serial last) {
  sequence serials{last};
  store.read()->walk(table::lineages, [&](std::string_view key, std::string_view value) {
    const auto lineage = decode_if_sound<lineage_row>(key, std::string{value});
    if (lineage && lineage->second.greatest) serials.pass(lineage->second.greatest->tuple.lease_revision);
  });
  return serials.last();
}

/// An earlier release that has restored a backup into PostgreSQL has emptied only the tables that it knows.
void empty_later_tables(backend& store, std::int64_t format, loader& changes) {
  for (const auto& [which, name] : enumerators<table>)
    if (first_format_with(which) > format)
      each_row(store, which, [&](const entry& stale) { changes.add({which, stale.key, std::nullopt}); });
}

bool is_new(backend& store) {
  view stored{store};
  return stored.rows().scan(table::meta, {.limit = 1}).empty() && stored.lanes().empty();
}

void expect_whole(backend& store) {
  view stored{store};
  expect_usable(stored);
  if (!stored.find_meta(sequence_key) || !stored.find_meta(format_key))
    throw damaged{"the store has lost its format or its sequence; run headway check"};
}

void move_notes_out(backend& store, loader& changes) {
  each_row(store, table::notes, [&](const entry& note) {
    std::vector<row> moved = rows_in_place_of(note);
    if (moved.empty()) return;
    for (row& each : moved) changes.add(std::move(each));
    changes.add({table::notes, note.key, std::nullopt});
  });
}

}  // namespace

void upgrade(backend& store) {
  const std::optional<std::int64_t> format = format_of(*store.read());
  if (format == format_version && !view{store}.find_meta(upgrading_key)) return;

  loader changes{store, upgrading_key};
  empty_later_tables(store, format.value_or(format_version), changes);
  if (const auto last = format == 1 ? view{store}.find_meta(sequence_key) : std::nullopt)
    changes.add(meta_row(sequence_key, past_every_fence(store, *last)));
  // Earlier releases refuse the new number, so it is stored before any row is moved.
  changes.add(meta_row(format_key, format_version));
  changes.flush();
  move_notes_out(store, changes);
  changes.finish();
  spdlog::info("the store now has format {}", format_version);
}

void prepare(backend& store) {
  if (is_new(store)) {
    const std::array first{meta_row(format_key, format_version), meta_row(sequence_key, 0)};
    if (!store.write(first))
      throw failure{"there is no room for a store; free disk space or raise max_store"};
    return;
  }
  expect_whole(store);
  upgrade(store);
}

}  // namespace headway::store

#include "http/engine/repository_names.hpp"

#include <algorithm>
#include <utility>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// Where the repository's name begins and ends, in `github:acme/app#7` or `acme/app#7/plan`.
std::pair<std::size_t, std::size_t> name_in(std::string_view key) {
  const std::size_t end = std::min(key.find_first_of("#@"), key.size());
  return {key.substr(0, end).find(':') + 1, end};
}

}  // namespace

repository_names::repository_names(store::view stored) {
  for (repository_name& each : stored.repository_names()) add({std::move(each), true});
}

void repository_names::add(const known_name& known) {
  const auto& [seen, in_keys, order] = known.row;
  used_in_.try_emplace(in_keys, pass_);
  by_id_[{seen.source, seen.id}] = in_keys;
  by_name_[{seen.source, seen.name}][order] = in_keys;
  // A name is taken by the keys that have it, even if the row of its first sighting was never stored.
  by_name_[{seen.source, in_keys}].try_emplace(0, in_keys);
  last_order_ = std::max(last_order_, order);
  sightings_[seen] = known;
}

repository_names::entry repository_names::enter(const sighting& seen) {
  const std::scoped_lock lock{mutex_};
  const auto namesakes = by_name_.find({seen.source, seen.name});
  const bool taken = namesakes != by_name_.end();
  if (seen.id.empty() && !taken) return {seen.name};
  if (seen.id.empty()) {
    used_in_[namesakes->second.begin()->second] = pass_;
    return {namesakes->second.begin()->second};
  }

  if (!sightings_.contains(seen)) {
    const auto known = by_id_.find({seen.source, seen.id});
    const std::string fresh = taken ? seen.name + '~' + seen.id : seen.name;
    add({{seen, known == by_id_.end() ? fresh : known->second, last_order_ + 1}});
  }
  const known_name& known = sightings_.at(seen);
  used_in_[known.row.in_keys] = pass_;
  return {known.row.in_keys, known.saved ? std::nullopt : std::optional{known.row}};
}

void repository_names::saved(const sighting& seen) {
  const std::scoped_lock lock{mutex_};
  sightings_.at(seen).saved = true;
}

void repository_names::begin_pass() {
  const std::scoped_lock lock{mutex_};
  ++pass_;
}

void repository_names::note_use_in(const lineage_key& key) {
  const auto [start, end] = name_in(key.value);
  const std::scoped_lock lock{mutex_};
  const auto found = used_in_.find(std::string_view{key.value}.substr(start, end - start));
  if (found != used_in_.end()) found->second = pass_;
}

/// A webhook that was entered just before a pass may be stored behind it, so the pass before counts too.
bool repository_names::is_unused(const known_name& known) const {
  return used_in_.at(known.row.in_keys) < pass_ - 1;
}

void repository_names::erase_unused(const std::function<void(store::transaction)>& erase) {
  const std::scoped_lock lock{mutex_};
  store::transaction rows;
  for (auto& [seen, known] : sightings_)
    if (is_unused(known)) {
      known.saved = false;
      rows.emplace_back(store::repository_removal{seen});
    }
  erase(std::move(rows));
}

void repository_names::forget_erased() {
  const std::scoped_lock lock{mutex_};
  if (std::erase_if(sightings_, [this](const auto& each) { return is_unused(each.second); }) == 0) return;
  std::erase_if(used_in_, [this](const auto& each) { return each.second < pass_ - 1; });
  by_id_.clear();
  by_name_.clear();
  for (const auto& [seen, known] : std::exchange(sightings_, {})) add(known);
}

std::vector<lineage_key> repository_names::spellings_of(const std::string& key) const {
  const auto [start, end] = name_in(key);
  const std::string source = key.substr(0, start);
  const std::string name = lower_case(key.substr(start, end - start));
  std::vector<lineage_key> keys{{key}};
  if (end == key.size()) return keys;

  keys.push_back({source + name + key.substr(end)});
  const std::scoped_lock lock{mutex_};
  if (const auto found = by_name_.find({source.substr(0, start - 1), name}); found != by_name_.end())
    for (const auto& [order, in_keys] : found->second) keys.push_back({source + in_keys + key.substr(end)});
  return keys;
}

std::set<repository_names::in_source> repository_names::ids_named(std::string_view name) const {
  const std::scoped_lock lock{mutex_};
  std::set<in_source> ids;
  for (const auto& [seen, known] : sightings_)
    if (seen.name == name && by_name_.at({seen.source, seen.name}).begin()->first == known.row.order)
      ids.emplace(seen.source, seen.id);
  return ids;
}

lineage_key repository_names::find(store::view& stored, const std::vector<lane_name>& lanes,
                                   const std::string& key) const {
  for (lineage_key& each : spellings_of(key))
    if (std::ranges::any_of(lanes,
                            [&](const lane_name& lane) { return stored.record_of(lane, each).has_value(); }))
      return std::move(each);
  return {key};
}

}  // namespace headway::http

#include "http/engine/repository_names.hpp"

#include <algorithm>

#include <boost/json.hpp>
#include <fmt/format.h>

#include "http/json/view.hpp"
#include "store/base/text.hpp"

namespace headway::http {

repository_names::repository_names(store::view stored) {
  for (const std::string& text : stored.notes()) {
    const auto note = json_view::parse(text);
    if (const auto in_keys = note ? note->string_at("/in_keys") : std::nullopt)
      add({note->text_at("/source"), note->text_at("/id"), note->text_at("/name")}, *in_keys,
          {note->integer_at("/order").value_or(0), true});
  }
}

void repository_names::add(const sighting& seen, const std::string& in_keys, known_name as) {
  sightings_[seen] = as;
  by_id_[{seen.source, seen.id}] = in_keys;
  by_name_[{seen.source, seen.name}][as.order] = in_keys;
  // A name is taken by the keys that have it, even if the note of its first sighting was never stored.
  by_name_[{seen.source, in_keys}].try_emplace(0, in_keys);
  last_order_ = std::max(last_order_, as.order);
}

repository_names::entry repository_names::enter(const sighting& seen) {
  const std::scoped_lock lock{mutex_};
  const auto namesakes = by_name_.find({seen.source, seen.name});
  const bool taken = namesakes != by_name_.end();
  if (seen.id.empty()) return {taken ? namesakes->second.begin()->second : seen.name};

  if (!sightings_.contains(seen)) {
    const auto known = by_id_.find({seen.source, seen.id});
    const std::string fresh = taken ? seen.name + '~' + seen.id : seen.name;
    add(seen, known == by_id_.end() ? fresh : known->second, {last_order_ + 1});
  }
  entry out{by_id_.at({seen.source, seen.id})};
  if (const known_name& name = sightings_.at(seen); !name.saved)
    out.unsaved = {fmt::format("repository:{}:{}:{}", seen.source, seen.id, seen.name),
                   boost::json::serialize(boost::json::object{{"source", seen.source},
                                                              {"id", seen.id},
                                                              {"name", seen.name},
                                                              {"in_keys", out.in_keys},
                                                              {"order", name.order}})};
  return out;
}

void repository_names::saved(const sighting& seen) {
  const std::scoped_lock lock{mutex_};
  sightings_.at(seen).saved = true;
}

std::vector<lineage_key> repository_names::spellings_of(const std::string& key) const {
  const std::size_t start = key.find(':') + 1;
  const std::size_t end = std::min(key.find_first_of("#@", start), key.size());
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

lineage_key repository_names::find(store::view& stored, const std::vector<lane_name>& lanes,
                                   const std::string& key) const {
  for (lineage_key& each : spellings_of(key))
    if (std::ranges::any_of(lanes,
                            [&](const lane_name& lane) { return stored.record_of(lane, each).has_value(); }))
      return std::move(each);
  return {key};
}

}  // namespace headway::http

#include "store/leaving.hpp"

#include <algorithm>
#include <array>
#include <functional>

#include "store/format/keys.hpp"
#include "store/format/lenient.hpp"

namespace headway::store {
namespace {

std::vector<std::optional<delivery_record>> deliveries_at(view& stored,
                                                          const std::vector<std::string>& keys) {
  std::vector<std::optional<delivery_record>> found;
  found.reserve(keys.size());
  for (const auto& value : stored.rows().get(table::deliveries, keys))
    found.push_back(decode_if_sound<delivery_record>(keys[found.size()], value));
  return found;
}

void find_twins(view& stored, const lane_name& in, const std::vector<item_ptr>& of,
                std::map<item_id, item_ptr>& twins) {
  std::vector<std::string> keys;
  std::vector<item_id> whose;
  for (const item_ptr& x : of) {
    if (!x->holds_delivery()) continue;
    keys.push_back(delivery_key(x->facts.delivery_id, x->facts.source, in));
    if (!x->facts.source.empty())
      keys.push_back(source_wide_delivery_key(x->facts.delivery_id, x->facts.source));
    whose.resize(keys.size(), x->id);
  }
  const auto known = deliveries_at(stored, keys);
  for (std::size_t n = 0; n < known.size(); ++n) {
    if (!known[n] || known[n]->lane != in) continue;
    const std::vector<item_ptr> twin = stored.items({&known[n]->item, 1});
    twins[whose[n]] = twin.empty() ? nullptr : twin.front();
  }
}

}  // namespace

leaving_lineage read_leaving(view& stored, const lane_name& from, const lane_name& to, const lineage_key& key,
                             std::size_t limit) {
  leaving_lineage out{stored.record_of(from, key)};
  const auto is_ours = [&](const item_ptr& x) { return x->lane == from && x->key == key; };
  for (const bool held : {true, false}) {
    if (limit == 0) break;
    const std::vector<item_id> ids = stored.ids_of(from, key, held, limit);
    limit -= ids.size();
    std::vector<item_ptr>& found = held ? out.held : out.others;
    found = stored.items(ids);
    std::erase_if(found, std::not_fn(is_ours));
    out.has_damage = out.has_damage || found.size() < ids.size();
    find_twins(stored, to, found, out.twins);
  }
  out.has_more = limit == 0;
  out.leased = std::ranges::any_of(out.has_more ? stored.leased(from) : out.held,
                                   [&](const item_ptr& x) { return x->lease && is_ours(x); });
  return out;
}

leaving_keys read_leaving_keys(view& stored, const lane_name& from, const lane_name& to, std::size_t limit) {
  leaving_keys out;
  const std::string prefix = key_of(from);
  const std::vector<entry> imported = stored.rows().scan(table::imported, under(prefix, limit));
  for (const entry& each : imported)
    out.changes.emplace_back(import_move{from, to, each.key.substr(prefix.size())});

  const part<delivery_alias> aliases = stored.aliases_before(from, time_point::max(), "", limit);
  std::vector<std::string> keys;
  for (const delivery_alias& each : aliases.found)
    for (const lane_name& lane : {from, to}) keys.push_back(delivery_key(each.delivery_id, {}, lane));
  const auto known = deliveries_at(stored, keys);
  for (std::size_t n = 0; n < aliases.found.size(); ++n) {
    out.changes.emplace_back(alias_removal{from, aliases.found[n]});
    if (known[2 * n] && !known[2 * n + 1])
      out.changes.emplace_back(alias_addition{to, known[2 * n]->key, aliases.found[n]});
  }
  out.has_more = imported.size() == limit || (aliases.next && !aliases.found.empty());
  return out;
}

bool has_anything_to_move(view& stored, const lane_name& lane) {
  return std::ranges::any_of(
      std::array{table::lineages, table::imported, table::aliases, table::handovers},
      [&](table in) { return !stored.rows().scan(in, under(key_of(lane), 1)).empty(); });
}

}  // namespace headway::store

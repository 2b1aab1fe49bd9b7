#include "http/inspect/lineage_json.hpp"

#include <algorithm>
#include <functional>

#include <boost/json/array.hpp>
#include <boost/json/value.hpp>

#include "actors/rules/explain.hpp"
#include "actors/rules/publication/tuples.hpp"
#include "http/engine/item_json.hpp"

namespace headway::http {
namespace {

/// So that a page costs about the same however long its lineage is.
constexpr std::size_t max_read_at_each_end = 500;

/// What an explanation must know of the part of a lineage that was not read.
void add_live(rules::lineage& state, const std::vector<item_ptr>& shown,
              const std::vector<item_ptr>& leased) {
  for (const auto* items : {&shown, &leased})
    for (const item_ptr& x : *items)
      if (x->live() && x->key == state.key() && !state.holds(*x)) state.add(x);
}

boost::json::object explanation_json(const rules::explanation& said) {
  boost::json::object out{{"code", name_of(said.code)}, {"text", said.text}};
  if (said.other) out["item"] = to_string(*said.other);
  if (said.until) out["until"] = format_time(*said.until);
  return out;
}

/// What stands for the result of the item's latest claim, and not for that of a later review.
item_ptr publication_of(store::view& stored, const item& x, const lane_name& lane) {
  constexpr std::size_t max_duplicates = 8;
  item_ptr found;
  for (const item_ptr& each : stored.from_tuple(lane, x.result_in->key, *x.issued, max_duplicates))
    if (!each->removed && each->publishes == x.issued && (!found || found->state == item_state::superseded))
      found = each;
  return found;
}

boost::json::object publication_json(const item& x) {
  boost::json::object out{{"id", to_string(x.id)}, {"state", name_of(x.state)}};
  if (!x.error.empty() && x.state != item_state::completed) out["error"] = x.error;
  return out;
}

/// The items shown, the latest that the lineage holds, and what superseded any of them; newest first.
std::vector<item_ptr> neighbourhood(store::view& stored, const rules::lineage& state,
                                    std::vector<item_ptr> items) {
  std::vector<item_id> successors;
  for (const item_ptr& x : items)
    if (x->superseded_by) successors.push_back(*x->superseded_by);
  std::ranges::copy(stored.items(successors), std::back_inserter(items));
  std::ranges::copy(state.in_order().highest({}, max_lineage_page), std::back_inserter(items));
  std::ranges::sort(items, std::greater{}, &item::id);
  items.erase(std::ranges::unique(items, {}, &item::id).begin(), items.end());
  return items;
}

/// A page of a lineage's items, and what explains them.
struct explained_page {
  explained_page(store::view& stored, const lane_policy& lane, rules::lane_situation live,
                 const lineage_request& asked)
      : ends{stored.lineage(lane.name, asked.key, max_read_at_each_end)},
        state{lane, asked.key, ends},
        page{stored.list({.lanes = std::vector{lane.name},
                          .key = asked.key,
                          .before = asked.before,
                          .limit = asked.limit})},
        focus{asked.focus ? stored.find_item(*asked.focus) : nullptr} {
    if (focus && (focus->lane != lane.name || focus->key != asked.key)) focus = nullptr;
    std::vector<item_ptr> shown = page.items;
    if (focus) shown.push_back(focus);
    if (ends.partial) add_live(state, shown, stored.leased(lane.name));
    live.partly_known = ends.partial;
    judge.emplace(state, neighbourhood(stored, state, std::move(shown)), std::move(live));
    if (!focus) focus = judge->the_one_that_counts();
    if (!focus && !page.items.empty()) focus = page.items.front();
  }

  stored_lineage ends;
  rules::lineage state;
  store::item_page page;
  item_ptr focus;
  std::optional<rules::explainer> judge;
};

}  // namespace

item_ptr following_its_result(store::view& stored, item_ptr x) {
  if (!x->result_in || !x->issued || publication_of(stored, *x, x->result_in->lane)) return x;
  for (const auto& [lane, record] : stored.lanes()) {
    const item_ptr result =
        record.kind == lane_kind::publication ? publication_of(stored, *x, lane) : nullptr;
    if (!result || result->facts.from_item != x->id) continue;
    item shown = *x;
    shown.result_in->lane = lane;
    return std::make_shared<const item>(std::move(shown));
  }
  return x;
}

std::optional<boost::json::object> result_json(store::view& stored, const item& x) {
  const item_ptr result = x.result_in && x.issued ? publication_of(stored, x, x.result_in->lane) : nullptr;
  return result ? std::optional{publication_json(*result)} : std::nullopt;
}

item_ptr item_that_counts(store::view& stored, const lane_policy& lane, const lineage_key& key) {
  return explained_page{stored, lane, {}, {.key = key}}.focus;
}

std::optional<lineage_page> lineage_json(store::view& stored, const lane_policy& lane,
                                         rules::lane_situation live, const lineage_request& asked) {
  const lane_record record = stored.lanes()[lane.name];
  live.paused = record.paused;
  live.running = record.depth[item_state::processing];
  const explained_page read{stored, lane, std::move(live), asked};
  const store::item_page& page = read.page;
  if (read.state.record().stamp == 0 && page.items.empty()) return std::nullopt;

  const auto explained_json = [&](const item_ptr& as_stored) {
    const item_ptr x = following_its_result(stored, as_stored);
    boost::json::object out = item_json(*x);
    // The rules know a waiting item by its address.
    out["why"] = explanation_json(read.judge->why(x->live() ? as_stored : x));
    if (const auto kept = read.judge->why_kept(as_stored)) out["kept"] = explanation_json(*kept);
    out["may_retry"] = !x->lease && x->payload.body && !rules::bar_to_publishing(read.state, *x);
    if (x->result_in && asked.may_see(x->result_in->lane))
      if (auto result = result_json(stored, *x)) out["publication"] = *std::move(result);
    return out;
  };
  boost::json::object out{{"lane", lane.name.value},
                          {"key", asked.key.value},
                          {"paused", record.paused},
                          {"focus", nullptr},
                          {"next", nullptr}};
  if (const auto& fence = read.state.record().greatest) out["fence"] = tuple_json(fence->tuple);
  if (read.focus) out["focus"] = explained_json(read.focus);
  if (page.next) out["next"] = to_string(*page.next);
  boost::json::array& items = out["items"].emplace_array();
  for (const item_ptr& x : page.items) items.push_back(explained_json(x));
  // Only a later push makes up for one that was missed.
  const auto latest = std::ranges::find_if(page.items, [](const item_ptr& x) { return x->facts.ordered(); });
  const bool awaits = !asked.before && latest != page.items.end() && !(*latest)->facts.source.empty() &&
                      (*latest)->facts.role != item_role::closing;
  return lineage_page{std::move(out), awaits ? std::optional{(*latest)->received_at} : std::nullopt,
                      read.judge->lock_at_turn()};
}

}  // namespace headway::http

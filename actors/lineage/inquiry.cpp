// A lineage finds out what the rules cannot know, from the forge or from other lanes.
#include <algorithm>
#include <utility>

#include <caf/send.hpp>

#include "actors/lineage/state.hpp"
#include "actors/rules/coalescing/commit_chain.hpp"
#include "actors/rules/strangers/provenance.hpp"
#include "actors/rules/strangers/pull_code.hpp"
#include "actors/storage/reader.hpp"

namespace headway::actors {
namespace {

std::optional<item_facts> facts_in_payload(store::view& stored, const engine_settings& settings,
                                           const item& x) {
  if (!x.payload.body) return std::nullopt;
  try {
    return stored.find_body(*x.payload.body).and_then([&](body found) {
      return settings.read_again(x, std::move(found));
    });
  } catch (const store::damaged&) {
    return std::nullopt;  // Or the item would hold up its lineage for ever.
  }
}

/// By the latest items of the key and by its marks, as if all lanes were one.
std::optional<pull_code> code_in_store(store::view& stored, const engine_settings& settings,
                                       const lane_policy& policy, const item& about) {
  std::vector<lane_name> lanes;
  for (const auto& [name, lane] : stored.lanes())
    if (lane.kind == lane_kind::coalescing) lanes.push_back(name);
  std::vector<item_ptr> found = stored.list({.lanes = lanes, .key = about.key}).items;
  for (const lane_name& lane : lanes)
    std::ranges::move(stored.lineage(lane, about.key, rules::max_peers).held, std::back_inserter(found));
  rules::lineage all{policy, about.key};
  for (const item_ptr& each : found)
    if (!all.holds(*each))
      all.add(rules::lacks_provenance(*each) ? std::make_shared<const item>(rules::with_provenance(
                                                   *each, facts_in_payload(stored, settings, *each)))
                                             : each);
  return rules::code_before(all, about).or_else([&] { return rules::code_after(all, about); });
}

/// Sends the lineage what `word_of` makes of the forge's answer.
template <class T>
reply<T> by_message(lineage_actor to, serial asked_at, auto word_of) {
  return reply<T>{[to = std::move(to), asked_at, word_of](const result<T>& said) {
    caf::anon_send(to, msg::forge_answer{asked_at, word_of(said)});
  }};
}

template <class T>
reply<T> as_finding(lineage_actor to, serial asked_at, const rules::question& asked,
                    T rules::finding::* field) {
  return by_message<T>(std::move(to), asked_at, [asked, field](const result<T>& said) {
    rules::finding found{asked};
    if (said)
      found.*field = *said;
    else
      found.trouble = said.error().detail;
    return found;
  });
}

const forge_lookup& lookup_for(const engine_settings& settings, const item& about) {
  static const forge_lookup none;
  const auto found = settings.forges.find(about.facts.source);
  return found == settings.forges.end() ? none : found->second;
}

}  // namespace

serial lineage_state::set_aside() {
  const serial asked_at = shared_->ledger->serials().draw();
  with_forge_.emplace(asked_at, std::move(jobs_.front()));
  jobs_.pop_front();
  recalled_.reset();
  return asked_at;
}

bool lineage_state::verify_head() {
  const auto settings = shared_->settings.get();
  const item_ptr about =
      settings->forges.empty() ? nullptr : rules::unchecked_head(*state_, jobs_.front().asked);
  if (!about || !lookup_for(*settings, *about).head) return false;
  const serial asked_at = set_aside();
  lookup_for(*settings, *about)
      .head(*about, by_message<live_pull>(self_, asked_at, [asked_at](const result<live_pull>& said) {
        const live_pull live = said.value_or(live_pull{});
        return rules::head_check{!said, live.head, asked_at, live.updated};
      }));
  return true;
}

void lineage_state::inquire(const rules::question& asked) {
  using enum rules::question_kind;
  const auto settings = shared_->settings.get();
  const forge_lookup& forge = lookup_for(*settings, *asked.about);
  if (asked.kind == provenance || asked.kind == stored_code)
    look_in_store(asked);
  else if (asked.kind == live_code && forge.code)
    forge.code(*asked.about, as_finding(self_, set_aside(), asked, &rules::finding::code));
  else if (asked.kind == writer && forge.is_writer)
    forge.is_writer(*asked.about, asked.who, as_finding(self_, set_aside(), asked, &rules::finding::writer));
  else
    jobs_.front().note(rules::finding{asked});
}

void lineage_state::look_in_store(const rules::question& asked) {
  doing_ = lineage_activity::reading;
  const auto look = [policy = &policy(), settings = shared_->settings.get(), asked](store::view& stored) {
    if (asked.kind == rules::question_kind::provenance)
      return rules::finding{.asked = asked, .facts = facts_in_payload(stored, *settings, *asked.about)};
    return rules::finding{asked, code_in_store(stored, *settings, *policy, *asked.about)};
  };
  read_then(self_, shared_->reader, look, [this](result<rules::finding> found) {
    if (found)
      jobs_.front().note(*found);
    else
      finish_job(std::unexpected{found.error()});
    resume();
  });
}

void lineage_state::hear(const msg::forge_answer& said) {
  const auto* checked = std::get_if<rules::head_check>(&said.word);
  if (checked && checked->failed) shared_->options.watcher->failed_open(policy().name);
  job answered = std::move(with_forge_.extract(said.asked_at).mapped());
  std::visit([&](const auto& word) { answered.note(word); }, said.word);
  take(std::move(answered));
}

}  // namespace headway::actors

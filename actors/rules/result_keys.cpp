#include "actors/rules/result_keys.hpp"

#include <algorithm>
#include <array>
#include <tuple>

#include <fmt/core.h>

#include "actors/rules/publication/key.hpp"
#include "store/base/bounded.hpp"
#include "store/base/text.hpp"

namespace headway::rules {
namespace {

/// A rule can put any number of pull requests, or kinds of work, into one lineage.
constexpr std::size_t max_result_keys = 64;

/// It has its item's pull request, but no source, and must not take that item's key.
bool is_a_notice(const item_facts& facts) {
  return facts.source.empty() && facts.event == "outcome";
}

bool is_about_a_pull_request(const item_facts& facts) {
  return facts.number && is_repository(facts.repository) && !is_a_notice(facts);
}

result_key key_with(const item_facts& facts, std::string subject) {
  const lineage_key spelled = publication_key(facts.repository, *facts.number, subject);
  return {facts.source,       facts.work_name(), *facts.number, lower_case(facts.repository),
          std::move(subject), spelled,           spelled};
}

bool has_same_origin(const result_key& known, const item_facts& facts) {
  return known.source == facts.source && known.work == facts.work_name() && known.number == facts.number;
}

/// The key that an item's work has under another name of its repository. That is a rename only where the
/// lineage is about one pull request.
const result_key* before_rename(const lineage& state, const item_facts& facts) {
  if (!state.key().value.contains(fmt::format("#{}", *facts.number))) return nullptr;
  const auto& known = state.record().result_keys;
  const auto found =
      std::ranges::find_if(known, [&](const result_key& x) { return has_same_origin(x, facts); });
  return found == known.end() ? nullptr : &*found;
}

/// In the order of preference.
std::array<result_key, 2> candidates_for(const lineage& state, const item_facts& facts) {
  const result_key* earlier = before_rename(state, facts);
  const lane_policy& lane = state.policy();
  const std::string own = fmt::format("{}.{}.{}", facts.source, lane.name.value, facts.work_name());
  return {key_with(facts, earlier ? earlier->subject : lane.subject),
          key_with(facts, end_of(own, max_name_size))};
}

result_key first_free(const lineage_edit& next, const item_facts& facts) {
  const auto& own = next.state().record().result_keys;
  for (result_key& each : candidates_for(next.state(), facts))
    if (!next.stored().taken.contains(each.spelled) &&
        std::ranges::count(own, each.spelled, &result_key::spelled) == 0)
      return std::move(each);
  return key_with(facts, std::to_string(next.stamp()));
}

}  // namespace

void fix_result_key(lineage_edit& next, item& x) {
  x.result_subject = is_a_notice(x.facts) ? to_string(x.id) : next.state().policy().subject;
  if (!is_about_a_pull_request(x.facts)) return;
  std::vector<result_key>& known = next.record().result_keys;
  const std::string repository = lower_case(x.facts.repository);
  const auto found = std::ranges::find_if(known, [&](const result_key& each) {
    return has_same_origin(each, x.facts) && each.repository == repository;
  });
  if (found != known.end()) {
    x.result_subject = found->subject;
    return;
  }
  result_key taken = first_free(next, x.facts);
  if (const result_key* earlier = before_rename(next.state(), x.facts)) taken.key = earlier->key;
  x.result_subject = taken.subject;
  append_within(max_result_keys, known, std::move(taken));
}

void merge_result_keys(std::vector<result_key>& ours, const std::vector<result_key>& moved,
                       const lane_policy& lane) {
  const auto origin_of = [](const result_key& x) {
    return std::tie(x.source, x.work, x.number, x.repository);
  };
  for (const result_key& each : moved) {
    const auto own = std::ranges::find(ours, origin_of(each), origin_of);
    if (own == ours.end()) {
      ours.push_back(each);
      continue;
    }
    // A claim takes the first that fits. The other spelling leads to the same key, for results that are on
    // their way.
    const bool moved_stays = own->subject != lane.subject;
    const lineage_key key = moved_stays ? each.key : own->key;
    ours.insert(moved_stays ? own : ours.end(), each);
    for (result_key& x : ours)
      if (origin_of(x) == origin_of(each)) x.key = key;
  }
}

std::set<lineage_key> result_keys_wanted(const lineage& state) {
  std::set<lineage_key> wanted;
  state.in_order().each({trait::ordered}, [&](const item_ptr& x) {
    if (is_about_a_pull_request(x->facts))
      for (const result_key& each : candidates_for(state, x->facts)) wanted.insert(each.spelled);
    return true;
  });
  return wanted;
}

std::string subject_of(const item& claimed, const lane_policy& policy) {
  // A claim of format 2 gave the lane's subject, and did not store it.
  return claimed.facts.ordered() ? claimed.result_subject.value_or(policy.subject) : to_string(claimed.id);
}

lineage_key result_key_for(const lineage_record& record, const lineage_key& spelled) {
  const auto found = std::ranges::find(record.result_keys, spelled, &result_key::spelled);
  return found == record.result_keys.end() ? spelled : found->key;
}

}  // namespace headway::rules

#include "http/inspect/search.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <set>
#include <tuple>
#include <unordered_set>

#include <fmt/core.h>

#include "actors/rules/status/writes.hpp"
#include "http/inspect/lineage_json.hpp"
#include "http/inspect/search_text.hpp"
#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// As in git. Fewer characters would match by chance.
constexpr std::size_t min_head_prefix = 4;
constexpr std::size_t max_items_of_head = 500;
/// With more pairs of a lane and a key than this, one pass over all keys takes the place of looking each up.
constexpr std::size_t max_lookups = 5000;
/// The most lineages among which the most recently active are chosen.
constexpr std::size_t max_candidates = 2000;

/// People ask about the run of a commit. A label or a review has its head too, and so has a later reopening,
/// which may have been dropped as a repeat.
auto likeness_to_its_run(const item_ptr& x) {
  return std::tuple{x->facts.role == item_role::replaceable, x->state != item_state::superseded,
                    !x->facts.reopens, x->id};
}

class searcher {
public:
  searcher(store::view& stored, const search_scope& scope, search_text text)
      : stored_{stored}, scope_{scope}, text_{std::move(text)} {
    for (const lane_policy& lane : scope.lanes) {
      lanes_.push_back(lane.name);
      policies_[lane.name] = &lane;
    }
    add_spellings(text_.whole);
    for (const std::string& subject : text_.subjects) {
      add_spellings(subject);
      for (const std::string& source : scope.sources) add_spellings(fmt::format("{}:{}", source, subject));
    }
    for (const std::string& source : scope.sources) add_spellings(fmt::format("{}:{}", source, text_.whole));

    if (!text_.commit.empty())
      heads_ = {text_.commit};
    else if (text_.whole.size() >= min_head_prefix && !text_.in_pull_request)
      heads_ = {text_.whole, lower_case(text_.whole)};
    out_.commit = text_.commit;
  }

  findings run() && {
    for (const item_ptr& x : stored_.list({.lanes = lanes_, .delivery_id = text_.whole}).items)
      add(matched_by::delivery_id, x);
    for (const std::string& head : heads_) add_runs_of(head);
    if (!names_both() || out_.matches.empty()) {
      add_by_key();
      if (names_both()) out_.matches.swap(out_.without_commit);
    }
    if (const auto id = parse_item_id(text_.whole))
      if (const item_ptr x = stored_.find_item(*id); x && policies_.contains(x->lane)) add(matched_by::id, x);
    out_.ignored =
        scope_.ignored->find([this](const auto& trace) { return means(trace); }, max_ignored_shown);
    return std::move(out_);
  }

private:
  [[nodiscard]] bool names_both() const { return text_.in_pull_request && !text_.commit.empty(); }

  void add_spellings(const std::string& key) {
    for (lineage_key& each : scope_.names->spellings_of(key))
      if (key_set_.insert(each).second) keys_.push_back(std::move(each));
  }

  [[nodiscard]] bool means(const lineage_key& key) const {
    return text_.ending.empty() ? key_set_.contains(key) : key.value.ends_with(text_.ending);
  }

  /// A rule or a result's subject may have given it another key than its pull request's.
  [[nodiscard]] bool means(const lineage_key& key, const std::string& repository,
                           std::optional<std::int64_t> number) const {
    return means(key) ||
           (number && means(lineage_key{fmt::format("{}#{}", lower_case(repository), *number)}));
  }

  [[nodiscard]] bool means(const ignored_webhook& trace) const {
    if (!policies_.contains(trace.lane)) return false;
    const bool has_head = std::ranges::any_of(heads_, [&](const std::string& head) {
      return trace.head.starts_with(head) || same_commit(trace.head, head);
    });
    if (names_both()) return has_head && means(trace.key, trace.repository, trace.number);
    return has_head || trace.delivery_id == text_.whole || means(trace.key, trace.repository, trace.number);
  }

  void add(matched_by by, const item_ptr& x) {
    if (!x || !matched_.emplace(x->lane, x->key).second) return;
    if (out_.matches.size() < max_matches)
      out_.matches.push_back({by, x});
    else
      out_.more = true;
  }

  void add_runs_of(const std::string& head) {
    std::vector<item_ptr> found;
    // Pushes are listed by themselves, so that no number of other events can bury them.
    for (const bool pushes : {true, false}) {
      const auto wanted = [&](const item& x) {
        return (x.facts.role == item_role::replaceable) == pushes &&
               (!names_both() || means(x.key, x.facts.repository, x.facts.number));
      };
      const store::item_filter filter{
          .lanes = lanes_, .head_prefix = head, .also = wanted, .limit = max_items_of_head};
      std::ranges::copy(stored_.list(filter).items, std::back_inserter(found));
    }
    std::ranges::sort(found, std::greater{}, likeness_to_its_run);
    for (const item_ptr& x : found) add(matched_by::head, x);
    for (const item_ptr& x : found | std::views::take(max_matches))
      add_unwritten_status(matched_by::head, *x);
    if (!found.empty()) out_.commit = head;
  }

  /// No index leads from the end of a key to its lineage.
  std::vector<store::found_lineage> lineages_meant() {
    if (text_.ending.empty() && lanes_.size() * keys_.size() <= max_lookups)
      return stored_.lineages_among(lanes_, keys_);
    std::vector<store::found_lineage> found = stored_.lineages_where(
        [this](const lane_name& lane, const lineage_key& key) {
          return means(key) && policies_.contains(lane);
        },
        max_candidates);
    out_.more = out_.more || found.size() == max_candidates;
    std::ranges::stable_sort(found, std::greater{}, &store::found_lineage::active_at);
    return found;
  }

  void add_lineage(const lane_name& lane, const lineage_key& key) {
    const auto policy = policies_.find(lane);
    if (policy != policies_.end() && !matched_.contains({lane, key}))
      add(matched_by::key, item_that_counts(stored_, *policy->second, key));
  }

  /// A status that is written, or soon will be, is nobody's concern.
  void add_unwritten_status(matched_by by, const item& of) {
    if (!policies_.contains(status_lane()) || !policies_.at(of.lane)->status) return;
    for (const item_ptr& x :
         stored_.list({.lanes = std::vector{status_lane()}, .key = rules::status_key(of), .limit = 1}).items)
      if (x->state != item_state::completed && !x->error.empty()) add(by, x);
  }

  void add_by_key() {
    const std::size_t earlier = out_.matches.size();
    for (const store::found_lineage& each : lineages_meant()) {
      if (out_.more && out_.matches.size() == max_matches) return;
      add_lineage(each.lane, each.key);
    }
    // A result with a subject has a key of its own, to which only the items that made it lead.
    for (std::size_t at = earlier, end = out_.matches.size(); at < end; ++at) {
      const item_ptr named = out_.matches[at].found;
      for (const item_ptr& x :
           stored_.list({.lanes = std::vector{named->lane}, .key = named->key, .limit = max_matches}).items) {
        if (const auto to = following_its_result(stored_, x)->result_in) add_lineage(to->lane, to->key);
        add_unwritten_status(matched_by::key, *x);
      }
    }
  }

  store::view& stored_;
  const search_scope& scope_;
  search_text text_;
  std::vector<lane_name> lanes_;
  std::map<lane_name, const lane_policy*> policies_;
  std::vector<lineage_key> keys_;  ///< The likeliest first.
  std::unordered_set<lineage_key> key_set_;
  std::set<std::string> heads_;
  std::set<std::pair<lane_name, lineage_key>> matched_;
  findings out_;
};

}  // namespace

findings search(store::view& stored, const search_scope& scope, std::string_view text) {
  search_text read = read_search_text(text);
  return read.whole.empty() ? findings{} : searcher{stored, scope, std::move(read)}.run();
}

}  // namespace headway::http

#include "http/inspect/search.hpp"

#include <algorithm>
#include <array>
#include <optional>

#include <boost/algorithm/string/replace.hpp>
#include <boost/algorithm/string/trim.hpp>
#include <fmt/core.h>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

/// As in git. Fewer characters would match by chance.
constexpr std::size_t min_head_prefix = 4;

/// What stands between the repository and the number in a URL. GitLab's come first, since they end
/// like the others.
constexpr std::array<std::string_view, 6> before_number{
    "/-/merge_requests/", "/-/issues/", "/pull/", "/pulls/", "/pull-requests/", "/issues/"};
constexpr std::array<std::string_view, 2> before_hash{"/commit/", "/commits/"};

/// The characters of that alphabet with which the text begins.
std::string_view leading(std::string_view text, std::string_view alphabet) {
  return text.substr(0, text.find_first_not_of(alphabet));
}

/// `owner/repo#7`, from that or from a URL.
std::string subject_in(const std::string& text) {
  for (const std::string_view marker : before_number) {
    const std::size_t at = text.rfind(marker);
    if (at == std::string::npos) continue;
    const std::string_view number = leading(std::string_view{text}.substr(at + marker.size()), "0123456789");
    const std::size_t host = text.contains("://") ? text.find("://") + 3 : 0;
    const std::size_t path = text.find('/', host) + 1;
    if (!number.empty() && path < at) return fmt::format("{}#{}", text.substr(path, at - path), number);
  }
  // GitLab writes a merge request as `group/project!7`.
  return boost::algorithm::replace_last_copy(text, "!", "#");
}

std::string head_in(const std::string& text) {
  for (const std::string_view marker : before_hash)
    if (const std::size_t at = text.rfind(marker); at != std::string::npos)
      return std::string{leading(std::string_view{text}.substr(at + marker.size()), "0123456789abcdef")};
  return text;
}

/// The letter case of a repository does not count, but that of a ref or of a producer's own key does.
std::vector<std::string> keys_for(const std::string& text, const search_scope& scope) {
  const std::string subject = subject_in(text);
  const std::size_t ref = std::min(subject.find('@'), subject.size());
  const std::string folded = lower_case(subject.substr(0, ref)) + subject.substr(ref);
  std::vector<std::string> keys{text, folded};
  std::vector<std::string> in_sources{text};
  for (const std::string& source : scope.sources) {
    in_sources.insert(in_sources.end(),
                      {fmt::format("{}:{}", source, folded), fmt::format("{}:{}", source, text)});
    if (text.contains("/issues/"))
      in_sources.push_back(
          fmt::format("{}:{}", source, boost::algorithm::replace_last_copy(folded, "#", "#issue-")));
  }
  if (text.contains("/issues/")) std::ranges::reverse(in_sources);
  for (const std::string& each : in_sources)
    for (lineage_key& spelling : scope.names->spellings_of(each))
      if (std::ranges::count(keys, spelling.value) == 0) keys.push_back(std::move(spelling.value));
  return keys;
}

/// A result with a subject has a key of its own, to which only the items that made it lead.
std::vector<item_ptr> results_of(store::view& stored, const search_scope& scope,
                                 const std::vector<match>& matches) {
  std::vector<item_ptr> found;
  const auto latest = [&](const lane_name& lane, const lineage_key& key, std::size_t limit) {
    return stored.list({.lanes = std::vector{lane}, .key = key, .limit = limit}).items;
  };
  for (const auto& [by, named] : matches)
    for (const item_ptr& x :
         by == matched_by::key ? latest(named->lane, named->key, max_matches) : std::vector<item_ptr>{})
      if (x->result_in && std::ranges::count(scope.lanes, x->result_in->lane) > 0)
        std::ranges::copy(latest(x->result_in->lane, x->result_in->key, 1), std::back_inserter(found));
  return found;
}

}  // namespace

std::vector<match> search(store::view& stored, const search_scope& scope, std::string_view text) {
  const std::string wanted = boost::algorithm::trim_copy(std::string{text});
  std::vector<match> matches;
  const auto add = [&](matched_by by, const std::vector<item_ptr>& items) {
    for (const item_ptr& x : items) {
      const auto same_lineage = [&](const match& m) {
        return m.found->lane == x->lane && m.found->key == x->key;
      };
      if (matches.size() < max_matches && std::ranges::none_of(matches, same_lineage))
        matches.push_back({by, x});
    }
  };
  if (wanted.empty()) return matches;

  add(matched_by::delivery_id, stored.list({.lanes = scope.lanes, .delivery_id = wanted}).items);
  const std::string head = head_in(wanted);
  if (head.size() >= min_head_prefix)
    for (const std::string& spelling : {head, lower_case(head)})
      add(matched_by::head, stored.list({.lanes = scope.lanes, .head_prefix = spelling}).items);
  for (const lane_name& lane : scope.lanes)
    for (const std::string& key : keys_for(wanted, scope))
      add(matched_by::key,
          stored.list({.lanes = std::vector{lane}, .key = lineage_key{key}, .limit = 1}).items);
  add(matched_by::key, results_of(stored, scope, matches));
  if (const auto id = parse_item_id(wanted))
    if (const item_ptr x = stored.find_item(*id); x && std::ranges::count(scope.lanes, x->lane) > 0)
      add(matched_by::id, {x});
  return matches;
}

}  // namespace headway::http

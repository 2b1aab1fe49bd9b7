#include "http/metrics/turned_away.hpp"

#include <algorithm>

#include <fmt/core.h>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

bool awaits_verified(const turned_away::entry& x) {
  return x.code == name_of(refusal_code::bad_signature) && !x.verified_at;
}

/// A refusal's detail may quote its sender, and so does not count.
bool are_alike(const turned_away::entry& a, const turned_away::entry& b) {
  if (a.source != b.source || a.code != b.code) return false;
  if (a.source.empty()) return a.path == b.path;
  return a.code != "ignored" || a.detail == b.detail;
}

}  // namespace

bool turned_away::entry::warns(time_point now) const {
  if (code == "ignored") return false;
  if (!verified_at) return now - at < std::chrono::days{1};
  return relapsed && now - at < std::chrono::hours{1};
}

void turned_away::note(std::list<entry>& among, std::size_t limit, entry added) {
  const std::scoped_lock lock{mutex_};
  added.first_at = added.at;
  added.count = 1;
  if (const auto alike = std::ranges::find_if(among, [&](const entry& x) { return are_alike(x, added); });
      alike != among.end()) {
    added.first_at = alike->first_at;
    added.count += alike->count;
    added.relapsed = alike->relapsed || alike->verified_at;
    among.erase(alike);
  }
  if (awaits_verified(added)) awaits_verified_ = true;
  among.push_front(std::move(added));
  if (among.size() > limit) among.pop_back();
}

void turned_away::note_refused(std::string source, const refusal& why, std::string_view path,
                               time_point now) {
  constexpr std::size_t max_detail = 500;
  constexpr std::size_t max_path = 100;
  const bool astray = source.empty();
  note(astray ? astray_ : refused_, astray ? max_astray : max_refused,
       {.source = std::move(source),
        .code = std::string{name_of(why.code)},
        .detail = start_of(why.detail, max_detail),
        .path = start_of(path, max_path),
        .at = now});
}

void turned_away::note_ignored(const item_facts& facts, std::string_view by, time_point now) {
  note(ignored_, max_ignored,
       {.source = facts.source,
        .code = "ignored",
        .detail = fmt::format("{}{}{} is ignored{}", facts.event, facts.action.empty() ? "" : ".",
                              facts.action, by),
        .facts = facts,
        .at = now});
}

void turned_away::note_verified(std::string_view source, time_point now) {
  if (!awaits_verified_) return;
  const std::scoped_lock lock{mutex_};
  for (entry& each : refused_)
    if (each.source == source && awaits_verified(each)) each.verified_at = now;
  awaits_verified_ = std::ranges::any_of(refused_, awaits_verified);
}

std::vector<turned_away::entry> turned_away::read() const {
  const std::scoped_lock lock{mutex_};
  std::vector<entry> all;
  for (const auto* each : {&refused_, &astray_, &ignored_}) all.insert(all.end(), each->begin(), each->end());
  std::ranges::stable_sort(all, std::greater{}, &entry::at);
  return all;
}

}  // namespace headway::http

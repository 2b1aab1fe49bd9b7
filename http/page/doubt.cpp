#include "http/page/doubt.hpp"

#include <algorithm>

namespace headway::http {
namespace {

std::optional<time_point> last_left_open(const item& x) {
  std::optional<time_point> last;
  for (const transition& each : x.history)
    if (each.why == cause::expired || each.note.ends_with(may_still_arrive)) last = each.at;
  // A report that finds its publication stale leaves only its error.
  if (!last && !x.live() && x.error.ends_with(may_still_arrive)) last = x.changed_at;
  return last;
}

}  // namespace

std::optional<doubt> doubt_about(const item& leased, std::span<const item_ptr> of_its_key, time_point now) {
  doubt found{now, std::ranges::count(leased.history, cause::claimed, &transition::why) == 2};
  for (const item_ptr& x : of_its_key)
    if (const auto since = last_left_open(*x); since && *since <= now && *since + longest_doubt > now)
      found = {std::max(found.until, *since + longest_doubt), found.own_only && x->id == leased.id};
  return found.until > now ? std::optional{found} : std::nullopt;
}

}  // namespace headway::http

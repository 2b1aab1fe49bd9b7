// What a commit shows for a lane that has `status`. It follows from the commit's items alone.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "store/model/item.hpp"

namespace headway::rules {

/// Of those that are not at rest, a later one outranks an earlier one.
BOOST_DEFINE_ENUM_CLASS(standing, outrun, closed, cancelled, skipped, off_paths, untrusted, passed, failed,
                        stopped, parked, queued, running)

[[nodiscard]] constexpr bool is_at_rest(standing of) {
  return of < standing::parked;
}

/// What one item has to say about its commit.
struct testimony {
  item_id item;
  lineage_key key;
  standing says = standing::queued;
  time_point at;
  bool hearsay = false;  ///< It is a repeat, and has the verdict of another's run.
  std::string url;

  friend bool operator==(const testimony&, const testimony&) = default;
};

/// Whether it is a comment that sets a status only once its author has turned out to be a writer.
[[nodiscard]] bool counts_if_by_writer(const item& x);

/// Nothing if the item sets no status. One that has ended without a verdict gives that of its earlier run.
[[nodiscard]] std::optional<testimony> testimony_of(const item& x);

/// The one that the commit shows. There must be one at least.
[[nodiscard]] testimony deciding(std::span<const testimony> all);

/// It fits in 140 characters. A job's writers can allow a head themselves.
[[nodiscard]] std::string describe(standing shown, std::string_view head, bool of_job);

}  // namespace headway::rules

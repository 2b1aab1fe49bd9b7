#include "actors/storage/change_log.hpp"

#include <string_view>

#include "actors/rules/strangers/admission.hpp"
#include "store/base/log.hpp"

namespace headway::actors {
namespace {

void log_entry(const item& x) {
  const auto say = [&](spdlog::level::level_enum level, const auto&... words) {
    if (spdlog::should_log(level))
      spdlog::log(level, "{}: item {} ({}) {}", x.lane.value, to_string(x.id), x.key.value,
                  (std::string{} + ... + std::string{words}));
  };
  if (x.state == item_state::failed) {
    // An error's first line gives the cause. The rest is output, which may quote the payload.
    say(x.cancelled() ? spdlog::level::debug : spdlog::level::warn, "has failed for good",
        x.error.empty() ? "" : ": ", std::string_view{x.error}.substr(0, x.error.find('\n')));
  } else if (x.reason == supersede_reason::below_fence) {
    say(spdlog::level::info, "is below the fence, and is not published");
  } else if (x.reason) {
    say(spdlog::level::debug, "is superseded: ", name_of(*x.reason));
  } else if (x.lease) {
    say(spdlog::level::debug, "is claimed", x.lease->worker.empty() ? "" : " by ", x.lease->worker);
  } else if (x.state == item_state::completed) {
    say(spdlog::level::debug, "has completed", x.found == verdict::failed ? ", with the verdict failed" : "");
  } else if (x.untrusted) {
    say(spdlog::level::info, "is skipped as untrusted: ", rules::why_untrusted(x));
  } else if (x.waiting() && x.history.back().why == cause::awaited_forge) {
    say(spdlog::level::warn, "waits for the forge's API: ", x.history.back().note);
  } else if (x.state == item_state::skipped) {
    say(spdlog::level::debug, "is skipped");
  }
}

}  // namespace

void log_change(const store::lineage_change& committed) {
  if (!committed.imported.empty()) return;
  bool moved = false;
  for (const auto& each : committed.items)
    if (each.moves()) {
      log_entry(*each.after);
      moved = true;
    } else if (each.before && each.after && each.after->waiting() &&
               each.before->history != each.after->history) {
      log_entry(*each.after);
    }
  if (!moved && committed.totals[total::superseded] > 0)
    spdlog::info("{}: a result for {} is below the fence, and is not published", committed.lane.value,
                 committed.key.value);
}

}  // namespace headway::actors

// The reader waits for the store on a thread of its own, so that no other actor has to.
#pragma once

#include <memory>
#include <optional>
#include <type_traits>
#include <utility>

#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/context.hpp"
#include "store/view.hpp"

namespace headway::actors {

reader_actor::behavior_type reader_behavior(reader_actor::pointer self, context_ptr shared);

/// Runs `look` on a snapshot, and then `then`, inside the calling actor, on a `result` of what it found.
template <class Look, class Then>
void read_then(auto* self, const reader_actor& reader, Look look, Then then) {
  using found_type = std::invoke_result_t<Look, store::view&>;
  const auto found = std::make_shared<std::optional<found_type>>();
  self->request(reader, caf::infinite, msg::read{[found, look = std::move(look)](store::view& stored) {
                  found->emplace(look(stored));
                }})
      .then([found, then = std::move(then)](msg::was_read& read) {
        then(read.status ? result<found_type>{std::move(**found)}
                         : std::unexpected{std::move(read.status.error())});
      });
}

}  // namespace headway::actors

// The writer is the one thread that commits, in the order of asking. What reaches it during a sync shares
// the next commit.
#pragma once

#include <caf/typed_event_based_actor.hpp>

#include "actors/runtime/context.hpp"

namespace headway::actors {

writer_actor::behavior_type writer_behavior(writer_actor::pointer self, context_ptr shared);

/// What to tell somebody whose change was not committed.
[[nodiscard]] std::unexpected<refusal> refusal_for(const store::commit_result& failed);
[[nodiscard]] result<void> status_of(const store::commit_result& written);

/// Commits one transaction, and then runs `then` on its result inside the calling actor.
void commit_then(auto* self, const context& shared, store::transaction changes, auto then) {
  msg::commit asked;
  asked.transactions.push_back(std::move(changes));
  self->request(shared.writer, caf::infinite, std::move(asked))
      .then([then = std::move(then)](const msg::committed& done) { then(done.results.front()); });
}

}  // namespace headway::actors

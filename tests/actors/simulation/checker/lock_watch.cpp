#include "tests/actors/simulation/checker/lock_watch.hpp"

namespace headway::sim {

void lock_watch::changed(const item& known, const item& now) {
  if (known.lease && now.lease && known.lease->token == now.lease->token) return;
  if (known.lease) {
    holders_.erase(known.facts.lock);
    if (now.receipts.back().reported == outcome::release) allow_start(now.id);
    if (now.facts.once && !now.receipts.back().reported) out_.saw("a once item expired");
  }
  if (now.lease) started(now);
}

void lock_watch::started(const item& x) {
  if (!x.facts.lock.empty())
    out_.require(holders_.emplace(x.facts.lock, x.id).second, "a lock has one holder", x);
  if (x.facts.once)
    out_.require(spare_starts_[x.id]-- >= 0, "only an operator has a once item start again", x);
}

}  // namespace headway::sim

#include "http/recovery/pacing.hpp"

#include <algorithm>

#include "store/base/text.hpp"

namespace headway::http {
namespace {

std::int64_t spare_of(const allowance& left) {
  return left.remaining - (left.limit / 10);
}

}  // namespace

void pacing::note(const std::string& repository, const reply_facts& reply, time_point now) {
  if (!reply.left) return;
  budget& own = budgets_[budget_name(repository)];
  own.spent += reply.free ? 0 : 1;
  own.left = reply.left;
  own.renewed_at = now + reply.left->renewed_in;
  if (!reply.free && spare_of(*reply.left) <= 0) own.not_before = own.renewed_at;
}

void pacing::end_lap(time_point now) {
  for (auto& [name, own] : budgets_) {
    if (own.left && own.spent > 0 && own.left->remaining < own.left->limit / 2) {
      const std::int64_t laps = std::max<std::int64_t>(1, spare_of(*own.left) / own.spent);
      own.not_before = std::max(own.not_before, now + ((own.renewed_at - now) / laps));
    }
    own = {.not_before = own.not_before};
  }
  std::erase_if(budgets_, [now](const auto& each) { return each.second.not_before <= now; });
}

bool pacing::holds(const std::string& repository, time_point now) const {
  const auto found = budgets_.find(budget_name(repository));
  return found != budgets_.end() && now < found->second.not_before;
}

std::optional<time_point> pacing::slowed_until(time_point now) const {
  time_point latest = now;
  for (const auto& [name, own] : budgets_) latest = std::max(latest, own.not_before);
  return latest > now ? std::optional{latest} : std::nullopt;
}

std::string pacing::budget_name(const std::string& repository) const {
  return by_owner_ ? lower_case(repository.substr(0, repository.find('/'))) : "";
}

}  // namespace headway::http

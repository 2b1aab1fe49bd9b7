#include "tests/actors/simulation/world/network.hpp"

#include "store/format/body.hpp"

namespace headway::sim {
namespace {

constexpr std::size_t max_deliveries_kept = 48;

}  // namespace

void network::post(address to, rules::command asked) {
  std::visit(
      [&](auto& each) {
        if constexpr (requires { each.facts; }) {
          each.facts.group = in_.roll.one_of({"", "", "a", "b"});
          if (in_.roll.one_in(20))
            each.facts.priority = in_.roll.one_of<duration>({duration{-2000}, duration{2000}});
        }
      },
      asked);
  (in_.roll.one_in(15) ? stragglers_ : under_way_)
      .push_back({std::move(to), std::move(asked), in_.names.count});
}

void network::release_stragglers() {
  for (parcel& each : std::exchange(stragglers_, {})) under_way_.push_back(std::move(each));
}

void network::send(const parcel& sent) {
  // An older queue's leases are for one lane, and nobody imports them again under its next name.
  if (std::holds_alternative<rules::import_rows>(sent.asked) && sent.renamings != in_.names.count) return;
  // A source may feed a lane under both its names for a while.
  if (in_.names.now(sent.to.first.value) == in_.names.in_use &&
      std::holds_alternative<rules::enqueue>(sent.asked) && in_.roll.one_in(8))
    in_.submit({in_.names.other, sent.to.second}, sent.asked);
  in_.submit({in_.names.now(sent.to.first.value), sent.to.second}, sent.asked,
             [this, sent](const result<rules::answer>& answer) {
               if (!answer && !in_.roll.one_in(4)) under_way_.push_back(sent);
             });
}

void network::deliver() {
  for (int count = in_.roll.between(1, 3); count > 0 && !under_way_.empty(); --count) {
    std::swap(in_.roll.member_of(under_way_), under_way_.back());
    keep_latest(delivered_, std::move(under_way_.back()), max_deliveries_kept);
    under_way_.pop_back();
    send(delivered_.back());
  }
}

void network::redeliver() {
  if (delivered_.empty()) return;
  parcel again = in_.roll.member_of(delivered_);
  if (auto* event = std::get_if<rules::enqueue>(&again.asked); event && in_.roll.one_in(3)) {
    if (event->facts.role == item_role::plain) {
      again.to = {{std::string{in_.roll.one_of({source_lane, arrival_lane})}}, {"elsewhere"}};
    } else {
      event->facts.delivery_id += fmt::format("/copy-{}", ++copies_);
      event->body = pack_body(event->facts.delivery_id);
    }
  }
  send(again);
}

}  // namespace headway::sim

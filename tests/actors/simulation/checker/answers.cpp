// The checker follows what senders and operators ask, and what they are told.
#include "store/base/overloaded.hpp"
#include "tests/actors/simulation/checker/checker.hpp"

namespace headway::sim {
namespace {

constexpr std::string_view acknowledged_is_stored = "nothing acknowledged is lost";

bool is_delivery(const rules::command& asked) {
  return std::holds_alternative<rules::enqueue>(asked) || std::holds_alternative<rules::publish>(asked);
}

bool is_same_close(const item_facts& a, const item_facts& b) {
  return a.role == item_role::closing && b.role == item_role::closing &&
         (a.before == "0000" || b.before == "0000");
}

}  // namespace

void checker::sent(const address& to, const rules::command& asked) {
  if (is_delivery(asked)) accounts_.sent();
  if (const auto* one = std::get_if<rules::retry>(&asked)) locks_.allow_start(one->id);
  if (const auto* all = std::get_if<rules::act_on_all>(&asked);
      all && all->action == rules::bulk_action::retry)
    for (const item_id id : all->ids) locks_.allow_start(id);
  std::visit(overloaded{[&](const rules::retry& x) { operated_on_.insert(x.id); },
                        [&](const rules::park& x) { operated_on_.insert(x.id); },
                        [&](const rules::cancel& x) { operated_on_.insert(x.id); },
                        [&](const rules::act_on_all& x) { operated_on_.insert(x.ids.begin(), x.ids.end()); },
                        [&](const rules::set_fence& x) { model_of(to).fences_asked_for.insert(x.tuple); },
                        [](const auto&) {}},
             asked);
}

void checker::answered(const address& to, const rules::command& asked, const result<rules::answer>& answer) {
  if (is_delivery(asked)) accounts_.answered(answer);
  if (!answer) {
    out_.saw(fmt::format("refusal {}", name_of(answer.error().code)));
    return;
  }
  if (const auto* import = std::get_if<rules::import_rows>(&asked))
    for (const rules::imported_row& row : import->rows)
      out_.require(legacy_keys_.contains(row.legacy_key), acknowledged_is_stored, row.legacy_key);
  if (!is_delivery(asked)) return;

  out_.saw(fmt::format("status {}", name_of(answer->status)));
  const auto stored = ever_stored_.find(answer->id.value_or(item_id{}));
  out_.require(stored != ever_stored_.end(), acknowledged_is_stored, to.second.value);
  if (out_.broken) return;
  out_.require(answer->lane == to.first, "each lane has a delivery of its own", to.second.value);
  if (answer->status == rules::enqueue_status::queued)
    out_.require(address{answer->lane, answer->key} == to, "a new item goes where it was sent",
                 *answer->item);
  if (const auto* event = std::get_if<rules::enqueue>(&asked)) {
    const item_facts& kept = stored->second.facts;
    if (kept.delivery_id == event->facts.delivery_id) return;
    out_.require(is_same_close(kept, event->facts), acknowledged_is_stored, event->facts.delivery_id);
    out_.saw("a close came by polling and by webhook");
  } else {
    check_acknowledged(to, std::get<rules::publish>(asked), *answer);
  }
}

void checker::check_acknowledged(const address& to, const rules::publish& asked,
                                 const rules::answer& answer) {
  const review_tuple kept = ever_stored_.at(*answer.id).tuple.value();
  const bool took_over =
      kept > asked.tuple && kept.lease_revision == asked.tuple.lease_revision &&
      (answer.status == rules::enqueue_status::reopened || answer.status == rules::enqueue_status::duplicate);
  out_.require(kept == asked.tuple || took_over, acknowledged_is_stored, asked.facts.delivery_id);
  if (took_over) out_.saw("a lower generation took over");
  if (answer.status == rules::enqueue_status::duplicate || answer.status == rules::enqueue_status::superseded)
    return;
  out_.require(answer.fence == kept, "the fence is the greatest tuple", asked.facts.delivery_id);
  const auto& items = model_of(to).by_id;
  if (const auto found = items.find(*answer.id); found != items.end() && found->second.live()) {
    const item& x = found->second;
    out_.require(x.standby.value_or(x.payload).made_by >= asked.made_by, "the freshest artifact is kept", x);
  }
}

}  // namespace headway::sim

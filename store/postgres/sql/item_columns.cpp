#include "store/postgres/sql/item_columns.hpp"

#include <algorithm>
#include <array>

#include "store/base/text.hpp"

namespace headway::store::postgres {
namespace {

using cell = std::optional<std::string>;

/// PostgreSQL would refuse a whole commit for one NUL or one byte that is not UTF-8.
cell cell_of(std::string text) {
  std::ranges::replace(text, '\0', '\xff');
  return text.empty() ? cell{} : valid_utf8(text);
}

cell cell_of(std::int64_t number) {
  return std::to_string(number);
}

cell cell_of(item_id id) {
  return to_string(id);
}

cell cell_of(time_point time) {
  return cell_of(time.time_since_epoch().count());
}

cell cell_of(described_enum auto choice) {
  return std::string{name_of(choice)};
}

template <class T>
cell cell_of(const std::optional<T>& maybe) {
  return maybe ? cell_of(*maybe) : cell{};
}

constexpr auto readable = std::to_array<item_column>({
    {"id", "bigint", [](const item& x) { return cell_of(x.id); }},
    {"lane", "text", [](const item& x) { return cell_of(x.lane.value); }},
    {"key", "text", [](const item& x) { return cell_of(x.key.value); }},
    {"state", "text", [](const item& x) { return cell_of(x.state); }},
    {"role", "text", [](const item& x) { return cell_of(x.facts.role); }},
    {"source", "text", [](const item& x) { return cell_of(x.facts.source); }},
    {"delivery_id", "text", [](const item& x) { return cell_of(x.facts.delivery_id); }},
    {"event", "text", [](const item& x) { return cell_of(x.facts.event); }},
    {"action", "text", [](const item& x) { return cell_of(x.facts.action); }},
    {"repository", "text", [](const item& x) { return cell_of(x.facts.repository); }},
    {"number", "bigint", [](const item& x) { return cell_of(x.facts.number); }},
    {"head", "text", [](const item& x) { return cell_of(x.facts.head); }},
    {"attempts", "integer", [](const item& x) { return cell_of(x.attempts); }},
    {"error", "text", [](const item& x) { return cell_of(x.error); }},
    {"worker", "text", [](const item& x) { return x.lease ? cell_of(x.lease->worker) : cell{}; }},
    {"superseded_by", "bigint", [](const item& x) { return cell_of(x.superseded_by); }},
    {"reason", "text", [](const item& x) { return cell_of(x.reason); }},
    {"received_at", "timestamptz", [](const item& x) { return cell_of(x.received_at); }},
    {"changed_at", "timestamptz", [](const item& x) { return cell_of(x.changed_at); }},
});

}  // namespace

std::span<const item_column> item_columns() {
  return readable;
}

}  // namespace headway::store::postgres

// Every row reads back, and every item has its body.
#include <algorithm>
#include <ranges>

#include <fmt/core.h>

#include "store/check/auditor.hpp"
#include "store/format/body.hpp"
#include "store/format/keys.hpp"
#include "store/format/seal.hpp"
#include "store/meta.hpp"

namespace headway::store {
namespace {

/// Throws `damaged`.
void read_row(table in, std::string_view key, std::string_view value) {
  switch (in) {
    case table::items:
      std::ignore = decode<item>(key, value);
      break;
    case table::lineages:
      std::ignore = decode<lineage_row>(key, value);
      break;
    case table::lanes:
      std::ignore = decode<lane_record>(key, value);
      break;
    default:
      std::ignore = unseal(key, value);
  }
}

std::string describe_row(table in, std::string_view key) {
  if (in == table::meta) return fmt::format("the store's {}", key);
  if (in == table::lanes) return fmt::format("lane {}", key);
  if (in == table::items && key.size() == sizeof(serial)) return "item " + to_string(id_ending(key));
  if (in != table::lineages) return fmt::format("an entry of {}", name_of(in));
  const lane_name lane{take_text(key)};
  return describe(lane, {take_text(key)});
}

struct body_use {
  body_id body;
  item_id by;
  bool readable = false;
};

std::vector<body_use> body_uses(const auditor& on) {
  std::vector<body_use> uses;
  on.each_record<item>(table::items, [&](const std::string&, const item& x) {
    if (x.payload.body) uses.push_back({*x.payload.body, x.id});
    if (x.standby && x.standby->body) uses.push_back({*x.standby->body, x.id});
  });
  std::ranges::sort(uses, {}, &body_use::body);
  return uses;
}

/// An item goes with its body, so that its delivery counts as new when it is sent again.
void report_lost_body(const auditor& on, const body_use& lost) {
  const std::string key = key_of(lost.by);
  std::optional<item> x = on.records<item>(table::items, {&key, 1}).front();
  if (!x) return;
  const std::optional<artifact> standby = std::exchange(x->standby, std::nullopt);
  if (x->payload.body != lost.body) {
    on.found({describe(*x) + " has lost the fresher artifact that stood by",
              {{table::items, key, encode(key, *x)}}});
    return;
  }
  finding fault{describe(*x) + " has lost its body", {{table::items, key, std::nullopt}}};
  if (standby && standby->body) fault.mend.push_back({table::bodies, key_of(*standby->body), std::nullopt});
  on.found(std::move(fault));
}

}  // namespace

void audit_records(const auditor& on) {
  for (const table in : tables_in(on.rows)) {
    const std::string_view name = name_of(in);
    if (in == table::bodies) continue;
    const auto size = on.rows.size_of(in);
    std::int64_t seen = 0;
    on.progress.begin(fmt::format("reading {}", name), size);
    on.rows.walk(in, [&](std::string_view key, std::string_view value) {
      ++seen;
      on.progress.advance(1);
      try {
        read_row(in, key, value);
      } catch (const damaged& cause) {
        on.stray(in, key, fmt::format("{} is damaged: {}", describe_row(in, key), cause.what()));
      }
    });
    if (size && size != seen)
      on.found({fmt::format("the table {} is damaged: it has {} rows of {}", name, seen, *size)});
  }
}

void audit_outputs(const auditor& on) {
  on.each_batch(table::outputs, [&](std::span<const entry> batch) {
    std::vector<std::string> owners(batch.size());
    std::ranges::transform(batch, owners.begin(),
                           [](const entry& x) { return x.key.substr(0, sizeof(serial)); });
    const auto items = on.records<item>(table::items, owners);
    for (std::size_t n = 0; n < batch.size(); ++n)
      if (!items[n] ||
          std::ranges::count(items[n]->outputs, id_ending(batch[n].key).value, &output_ref::run) == 0)
        on.stray(table::outputs, batch[n].key, "an output belongs to no readable item");
  });
}

void audit_bodies(const auditor& on) {
  std::vector<body_use> uses = body_uses(on);
  on.progress.begin("reading bodies", on.rows.size_of(table::bodies));
  on.rows.walk(table::bodies, [&](std::string_view key, std::string_view value) {
    on.progress.advance(1);
    try {
      std::ignore = unpack_body(value, key);
      const auto users = std::ranges::equal_range(uses, body_id{id_ending(key).value}, {}, &body_use::body);
      for (body_use& each : users) each.readable = true;
      if (users.empty()) on.stray(table::bodies, key, "a body belongs to no readable item");
    } catch (const damaged& cause) {
      on.stray(table::bodies, key, fmt::format("a body is damaged: {}", cause.what()));
    }
  });
  // The payload's mend goes last: dropping the item must override a mend of its standby.
  for (const body_use& each : std::views::reverse(uses))
    if (!each.readable) report_lost_body(on, each);
}

}  // namespace headway::store

#include "http/api/import_row.hpp"

#include <fmt/core.h>

#include "http/api/fields.hpp"
#include "store/base/text.hpp"
#include "store/format/body.hpp"
#include "store/model/policy.hpp"

namespace headway::http {
namespace {

constexpr std::int64_t max_imported_attempts = 1'000'000;

item_state imported_state(const fields& in) {
  const auto state = enum_named<item_state>(lower_case(in.text("state").value_or("pending")));
  if (!state || state == item_state::retryable || state == item_state::superseded ||
      state == item_state::skipped)
    fields::reject("state", "must be one of pending, parked, processing, completed, failed");
  return *state;
}

rules::imported_row row_in(std::string_view line) {
  const fields in{line,
                  {"legacy_key", "lease_revision", "claim_generation", "state", "lease", "expires_in_ms",
                   "attempts", "received_at", "error", "payload"}};
  const rules::legacy_key key = legacy_key_in(in);
  rules::imported_row row{
      .legacy_key = rules::spell(key),
      .facts = {.repository = key.repository, .number = key.number},
      .tuple = in.tuple(),
      .made_by = key.made_by,
      .state = imported_state(in),
      .attempts = static_cast<int>(in.integer("attempts", 0, max_imported_attempts).value_or(0)),
      .error = in.error_text(),
      .received_at = in.time("received_at")};
  if (row.state == item_state::processing) {
    row.lease = {required("lease", in.text("lease"))};
    if (row.lease.value.empty()) fields::reject("lease", "must not be empty");
    row.expires_in = required("expires_in_ms", in.span("expires_in_ms", {}, max_lease));
  } else if (in.given("lease") || in.given("expires_in_ms")) {
    fields::reject("state", "must be processing in a row that has a lease");
  }
  if (const auto payload = in.raw("payload"))
    row.body = pack_body(payload->text());
  else if (row.state != item_state::completed && row.state != item_state::failed)
    fields::reject("payload", "is required unless the row is completed or failed");
  return row;
}

}  // namespace

result<std::optional<rules::imported_row>> read_import_line(std::string_view line, std::size_t number) {
  if (is_blank(without_bom(line))) return std::nullopt;
  try {
    return row_in(line);
  } catch (const refused& thrown) {
    return refuse(thrown.why.code, fmt::format("line {}: {}", number, thrown.why.detail));
  }
}

rules::legacy_key legacy_key_in(const fields& in) {
  const auto key =
      rules::parse_legacy_key(required("legacy_key", in.text("legacy_key", max_lineage_key_size)));
  if (!key) fields::reject("legacy_key", "must have the form owner/repo#7@publish:RUN_ID:RUN_ATTEMPT");
  return *key;
}

}  // namespace headway::http

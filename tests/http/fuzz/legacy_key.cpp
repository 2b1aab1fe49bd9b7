#include "actors/rules/publication/legacy_key.hpp"

#include "store/base/ensure.hpp"
#include "store/base/text.hpp"
#include "tests/http/fuzz/targets.hpp"

namespace headway::fuzz {

void legacy_key(std::string_view input) {
  if (const auto id = parse_item_id(input)) ensure(parse_item_id(to_string(*id)) == id, "an id reads back");

  const auto key = rules::parse_legacy_key(input);
  if (!key) return;
  const std::string spelling = rules::spell(*key);
  const auto again = rules::parse_legacy_key(spelling);
  ensure(again && again->repository == lower_case(key->repository) && again->number == key->number &&
             again->made_by == key->made_by,
         "a key's one spelling means the same");
  ensure(rules::spell(*again) == spelling, "that spelling is its own");
  ensure(key->made_by.run_id.size() <= rules::max_run_id_digits, "a run id is within its limit");
  ensure(rules::names_item(input, {.legacy_key = spelling}), "any spelling names the item");
}

}  // namespace headway::fuzz

#include "http/api/handover_forms.hpp"

#include <utility>

#include <boost/json/serialize.hpp>

#include "http/api/item_json.hpp"

namespace headway::http {

handover_forms forms_for(std::shared_ptr<const rule_book> shaping) {
  return {.describe = [](const item& x) { return boost::json::serialize(item_json(x)); },
          .group_of =
              [shaping = std::move(shaping)](const lane_name& lane, const lineage_key& key,
                                             const item_facts& facts, std::string_view payload) {
                const auto found = shaping->find(lane);
                if (found == shaping->end() || !found->second.group) return std::string{};
                const json_view parsed = json_view::parse(payload).value();
                event_view event{facts, parsed};
                return found->second.group_of(event, key);
              }};
}

}  // namespace headway::http

#include "http/engine/handover_forms.hpp"

#include <utility>

#include <boost/json/serialize.hpp>

#include "http/engine/item_json.hpp"
#include "http/engine/status_order.hpp"

namespace headway::http {

handover_forms forms_for(std::shared_ptr<const shaping_book> shaping) {
  return {.describe = [](const item& x) { return boost::json::serialize(item_json(x)); },
          .order_status = status_order_json,
          .group_of = [shaping = std::move(shaping)](
                          const auto&... arrival) { return group_in(*shaping, arrival...); }};
}

}  // namespace headway::http

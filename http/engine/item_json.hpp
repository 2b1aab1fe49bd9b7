// Records as the API shows them.
#pragma once

#include <boost/json/object.hpp>

#include "actors/rules/core/commands.hpp"
#include "http/wire/message.hpp"
#include "store/model/item.hpp"

namespace headway::http {

/// All but the payload, and never a lease's token.
[[nodiscard]] boost::json::object item_json(const item& x);

[[nodiscard]] boost::json::object tuple_json(const review_tuple& tuple);

[[nodiscard]] boost::json::object answer_json(const rules::answer& decided);
/// The 202 for an enqueue.
[[nodiscard]] response accepted(const rules::answer& decided);

[[nodiscard]] response ok(const boost::json::object& body);

}  // namespace headway::http

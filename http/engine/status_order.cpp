#include "http/engine/status_order.hpp"

#include <boost/json/object.hpp>
#include <boost/json/serialize.hpp>

namespace headway::http {

status_order status_order_for(const item& about) {
  constexpr std::string_view branches = "refs/heads/";
  const item_facts& facts = about.facts;
  return {about.lane,
          facts.source,
          facts.repository,
          facts.repository_id,
          about.head(),
          facts.ref.substr(facts.ref.starts_with(branches) ? branches.size() : 0),
          about.facts.on_branch,
          rules::testimony_of(about).value()};
}

std::string status_order_json(const item& about) {
  const status_order order = status_order_for(about);
  const rules::testimony& said = order.said;
  return serialize(boost::json::object{{"lane", order.lane.value},
                                       {"source", order.source},
                                       {"repository", order.repository},
                                       {"repository_id", order.repository_id},
                                       {"head", order.head},
                                       {"branch", order.branch},
                                       {"push", order.of_branch},
                                       {"item", to_string(said.item)},
                                       {"key", said.key.value},
                                       {"standing", name_of(said.says)},
                                       {"at", format_time(said.at)},
                                       {"repeat", said.hearsay},
                                       {"url", said.url}});
}

std::optional<status_order> read_status_order(const json_view& payload) {
  const auto id = parse_item_id(payload.text_at("/item"));
  const auto says = enum_named<rules::standing>(payload.text_at("/standing"));
  const auto at = parse_time(payload.text_at("/at"));
  if (!id || !says || !at) return std::nullopt;
  return status_order{{payload.text_at("/lane")},
                      payload.text_at("/source"),
                      payload.text_at("/repository"),
                      payload.text_at("/repository_id"),
                      payload.text_at("/head"),
                      payload.text_at("/branch"),
                      payload.boolean_at("/push") == true,
                      {*id,
                       {payload.text_at("/key")},
                       *says,
                       to_time_point(*at),
                       payload.boolean_at("/repeat") == true,
                       payload.text_at("/url")}};
}

}  // namespace headway::http

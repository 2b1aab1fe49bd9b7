// How the nodes' roles are shown.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "http/api/call.hpp"
#include "store/model/members.hpp"

namespace headway::http {

/// A node is `detached` while it cannot reach the database.
BOOST_DEFINE_ENUM_CLASS(node_role, active, standby, detached)

/// `GET /v1/nodes`
[[nodiscard]] route nodes_route(std::function<store::members()> latest);

/// One node's own metrics, in Prometheus's text format.
[[nodiscard]] std::string node_metrics(node_role role, std::uint64_t takeovers, std::uint64_t passed);

}  // namespace headway::http

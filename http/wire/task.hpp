#pragma once

#include <functional>
#include <utility>

#include <boost/asio/awaitable.hpp>

#include "http/wire/message.hpp"

namespace headway::http {

template <class T = void>
using task = boost::asio::awaitable<T>;

/// Whatever answers requests: the routes behind a server, or a client of a server elsewhere.
using handler = std::function<task<response>(request)>;

}  // namespace headway::http

#pragma once

#include <utility>

#include <boost/asio/awaitable.hpp>

namespace headway::http {

template <class T = void>
using task = boost::asio::awaitable<T>;

}  // namespace headway::http

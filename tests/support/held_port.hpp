#pragma once

#include "http/wire/address.hpp"
#include "store/base/descriptor.hpp"

namespace headway::test {

/// A port on loopback that a server may listen on. The system gives it to no other test, even while that
/// server is down.
class held_port {
public:
  held_port();

  const http::address& where() const { return where_; }
  std::string url() const { return "http://" + to_string(where_); }

private:
  descriptor holder_;
  http::address where_;
};

}  // namespace headway::test

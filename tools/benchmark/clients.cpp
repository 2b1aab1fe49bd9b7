#include "tools/benchmark/clients.hpp"

#include <array>
#include <stdexcept>
#include <string>

#include <boost/asio/io_context.hpp>
#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/write.hpp>
#include <fmt/core.h>
#include <libpq-fe.h>

namespace headway::benchmark {
namespace {

namespace asio = boost::asio;

class tcp_client : public client {
public:
  explicit tcp_client(int port) {
    stream_.connect({asio::ip::address_v4::loopback(), static_cast<asio::ip::port_type>(port)});
    stream_.set_option(asio::ip::tcp::no_delay{true});
  }

  int socket() const override { return handle_; }

protected:
  void write(std::string_view head, std::string_view body, std::string_view tail = {}) {
    received_.clear();
    asio::write(stream_, std::array{asio::buffer(head), asio::buffer(body), asio::buffer(tail)});
  }

  /// All of the reply so far.
  std::string_view read() {
    static std::array<char, 1 << 18> buffer;
    return received_.append(buffer.data(), stream_.read_some(asio::buffer(buffer)));
  }

  void post(std::string_view path, std::string_view headers, std::string_view body) {
    write(fmt::format("POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Type: "
                      "application/json\r\n{}Content-Length: {}\r\n\r\n",
                      path, headers, body.size()),
          body);
  }

  /// The body, once it is all there.
  std::optional<std::string_view> read_http() {
    constexpr std::string_view length_header = "Content-Length: ";
    const std::string_view reply = read();
    const std::size_t end = reply.find("\r\n\r\n");
    if (end == std::string_view::npos) return std::nullopt;
    const std::string_view body = reply.substr(end + 4);
    if (body.size() <
        std::stoul(std::string{reply.substr(reply.find(length_header) + length_header.size(), 12)}))
      return std::nullopt;
    if (!reply.starts_with("HTTP/1.1 20")) throw std::runtime_error{std::string{reply}};
    return body;
  }

  const std::string bearer = fmt::format("Authorization: Bearer {}\r\n", shared_secret);

private:
  static asio::io_context& context() {
    static asio::io_context unused;
    return unused;
  }

  asio::ip::tcp::socket stream_{context(), asio::ip::tcp::v4()};
  int handle_ = stream_.native_handle();
  std::string received_;
};

class http_sender final : public tcp_client {
public:
  http_sender(int port, traffic& source) : tcp_client{port}, source_{source} {}

  void send() override {
    const message& next = source_.next();
    if (source_.kind() == payload_kind::item)
      post("/v1/lanes/webhooks/items", bearer, next.body);
    else
      post("/hooks/github",
           fmt::format("X-GitHub-Event: pull_request\r\nX-GitHub-Delivery: {}\r\nX-Hub-Signature-256: {}\r\n",
                       next.delivery_id, next.signature),
           next.body);
  }

  std::optional<std::size_t> receive() override {
    return read_http().transform(
        [](std::string_view body) -> std::size_t { return body.contains("\"queued\"") ? 1 : 0; });
  }

private:
  traffic& source_;
};

class http_claimer final : public tcp_client {
public:
  http_claimer(int port, int batch)
      : tcp_client{port}, claim_{fmt::format(R"({{"max_items":{},"wait_ms":1000}})", batch)} {}

  void send() override {
    if (lease_.empty())
      post("/v1/lanes/webhooks/claim", bearer, claim_);
    else
      post(fmt::format("/v1/lanes/webhooks/leases/{}/finish", lease_), bearer, R"({"outcome":"completed"})");
  }

  std::optional<std::size_t> receive() override {
    return read_http().transform([this](std::string_view body) {
      constexpr std::string_view granted = R"({"lease":")";
      const bool finishing = !lease_.empty();
      lease_ = body.starts_with(granted)
                   ? body.substr(granted.size(), body.find('"', granted.size()) - granted.size())
                   : "";
      std::size_t finished = 0;
      for (std::size_t at = 0;
           finishing && (at = body.find("\"completed\"", at + 1)) != std::string_view::npos;)
        ++finished;
      return finished;
    });
  }

private:
  std::string claim_;
  std::string lease_;
};

class redis_sender final : public tcp_client {
public:
  redis_sender(int port, traffic& source) : tcp_client{port}, source_{source} {}

  void send() override {
    const message& next = source_.next();
    std::string head = "*9\r\n";
    for (const std::string_view word : std::array<std::string_view, 8>{
             "XADD", "inbox", "*", "id", next.delivery_id, "key", next.key, "body"})
      head += fmt::format("${}\r\n{}\r\n", word.size(), word);
    write(fmt::format("{}${}\r\n", head, next.body.size()), next.body, "\r\n");
  }

  std::optional<std::size_t> receive() override {
    const std::string_view reply = read();
    if (!reply.starts_with('$')) throw std::runtime_error{std::string{reply}};
    return std::ranges::count(reply, '\n') == 2 ? std::optional<std::size_t>{1} : std::nullopt;
  }

private:
  traffic& source_;
};

class postgres_sender final : public client {
public:
  postgres_sender(int port, traffic& source)
      : link_{PQconnectdb(fmt::format("host=127.0.0.1 port={} user=postgres sslmode=disable", port).c_str()),
              PQfinish},
        source_{source} {
    expect_success(PQprepare(
        link_.get(), "",
        "INSERT INTO inbox (delivery_id, key, body) VALUES ($1, $2, $3) ON CONFLICT DO NOTHING", 0, nullptr));
  }

  int socket() const override { return PQsocket(link_.get()); }

  void send() override {
    const message& next = source_.next();
    const std::array values{next.delivery_id.data(), next.key.data(), next.body.data()};
    const std::array sizes{0, 0, static_cast<int>(next.body.size())};
    const std::array binary{0, 0, 1};
    PQsendQueryPrepared(link_.get(), "", values.size(), values.data(), sizes.data(), binary.data(), 0);
  }

  std::optional<std::size_t> receive() override {
    PQconsumeInput(link_.get());
    if (PQisBusy(link_.get())) return std::nullopt;
    while (PGresult* reply = PQgetResult(link_.get())) expect_success(reply);
    return 1;
  }

private:
  void expect_success(PGresult* reply) const {
    const bool success = PQresultStatus(reply) == PGRES_COMMAND_OK;
    PQclear(reply);
    if (!success) throw std::runtime_error{PQerrorMessage(link_.get())};
  }

  std::unique_ptr<PGconn, decltype(&PQfinish)> link_;
  traffic& source_;
};

}  // namespace

std::size_t client::await_reply() {
  for (;;)
    if (const auto count = receive()) return *count;
}

std::unique_ptr<client> http_producer(int port, traffic& source) {
  return std::make_unique<http_sender>(port, source);
}

std::unique_ptr<client> redis_producer(int port, traffic& source) {
  return std::make_unique<redis_sender>(port, source);
}

std::unique_ptr<client> postgres_producer(int port, traffic& source) {
  return std::make_unique<postgres_sender>(port, source);
}

std::unique_ptr<client> http_worker(int port, int batch) {
  return std::make_unique<http_claimer>(port, batch);
}

}  // namespace headway::benchmark

#include "http/wire/client.hpp"

#include <boost/asio/ip/tcp.hpp>
#include <boost/asio/read_until.hpp>
#include <boost/asio/ssl.hpp>
#include <boost/asio/write.hpp>
#include <catch2/catch.hpp>
#include <fmt/core.h>
#include <openssl/pem.h>
#include <openssl/x509v3.h>

#include "tests/http/wire/site.hpp"
#include "tests/support/temp_folder.hpp"

namespace headway::test {
namespace {

namespace asio = boost::asio;
using asio::ip::tcp;
using http::call_fault;

/// A client whose server the test plays by hand, on its own thread.
struct scripted {
  explicit scripted(const http::client_options& options = {}, std::string_view origin = "http://127.0.0.1")
      : client{threads.context.get_executor(), fmt::format("{}:{}", origin, acceptor.local_endpoint().port()),
               options} {}

  std::future<http::call_result> ask(http::request message = {.method = "GET"}) {
    return threads.start(client.send(std::move(message)));
  }

  running_context threads;
  asio::io_context own;
  tcp::acceptor acceptor{own, {asio::ip::address_v4::loopback(), 0}};
  http::client client;
};

template <class Stream>
std::string answer(Stream& peer, std::string_view bytes) {
  std::string head;
  asio::read_until(peer, asio::dynamic_buffer(head), "\r\n\r\n");
  asio::write(peer, asio::buffer(bytes));
  return head;
}

constexpr std::string_view plain_ok = "HTTP/1.1 200 OK\r\nContent-Length: 2\r\n\r\nok";

/// Serves as that name under a new self-signed certificate, which it writes to the file.
asio::ssl::context certified(const char* name, const std::filesystem::path& file) {
  const std::unique_ptr<EVP_PKEY, void (*)(EVP_PKEY*)> key{EVP_PKEY_Q_keygen(nullptr, nullptr, "ED25519"),
                                                           EVP_PKEY_free};
  const std::unique_ptr<X509, void (*)(X509*)> certificate{X509_new(), X509_free};
  const std::unique_ptr<X509_EXTENSION, void (*)(X509_EXTENSION*)> names{
      X509V3_EXT_conf_nid(nullptr, nullptr, NID_subject_alt_name, name), X509_EXTENSION_free};
  const std::unique_ptr<BIO, void (*)(BIO*)> out{BIO_new_file(file.c_str(), "w"), BIO_vfree};
  X509* const made = certificate.get();
  X509_set_version(made, X509_VERSION_3);
  X509_gmtime_adj(X509_getm_notBefore(made), -3600);
  X509_gmtime_adj(X509_getm_notAfter(made), 3600);
  X509_NAME_add_entry_by_txt(X509_get_subject_name(made), "O", MBSTRING_ASC,
                             reinterpret_cast<const unsigned char*>("test"), -1, -1, 0);
  X509_set_issuer_name(made, X509_get_subject_name(made));
  X509_set_pubkey(made, key.get());
  X509_add_ext(made, names.get(), -1);
  REQUIRE(X509_sign(made, key.get(), nullptr) > 0);
  PEM_write_bio_X509(out.get(), made);

  asio::ssl::context tls{asio::ssl::context::tls_server};
  SSL_CTX_use_certificate(tls.native_handle(), made);
  SSL_CTX_use_PrivateKey(tls.native_handle(), key.get());
  return tls;
}

TEST_CASE("many coroutines share a client, and each gets its own reply") {
  echo_site site;
  const http::client client{site.threads.context.get_executor(), site.url() + "/base/"};
  std::vector<std::future<http::call_result>> calls(100);
  for (std::size_t i = 0; i < calls.size(); ++i)
    calls[i] = site.threads.start(
        client.send({.method = "POST", .target = "/a b", .body = std::string(i * 1000, 'x')}));
  for (std::size_t i = 0; i < calls.size(); ++i)
    REQUIRE(calls[i].get().value().body == "POST /base/a%20b " + std::string(i * 1000, 'x'));
}

TEST_CASE("no text in a header can start another") {
  scripted call;
  auto reply =
      call.ask({.method = "GET", .headers = {{"X-Note", "a\r\nX-Evil: b"}, {"Content-Length", "9"}}});
  tcp::socket peer = call.acceptor.accept();
  CHECK_THAT(answer(peer, plain_ok),
             Catch::StartsWith("GET / HTTP/1.1\r\n") && Catch::EndsWith("X-Note: a  X-Evil: b\r\n\r\n"));
  CHECK(reply.get());
}

TEST_CASE("a connection is reused, and one that went stale is no failure") {
  scripted call;
  auto reply = call.ask();
  tcp::socket peer = call.acceptor.accept();
  answer(peer, plain_ok);
  REQUIRE(reply.get());

  const bool while_idle = GENERATE(true, false);
  if (while_idle) peer.close();
  reply = call.ask();
  if (!while_idle) answer(peer, "");
  peer.close();
  peer = call.acceptor.accept();
  answer(peer, plain_ok);
  CHECK(reply.get().value().body == "ok");
}

TEST_CASE("a request that must not be repeated is not") {
  scripted call{{.resend = false}};
  auto reply = call.ask();
  tcp::socket peer = call.acceptor.accept();
  answer(peer, plain_ok);
  REQUIRE(reply.get());
  reply = call.ask();
  answer(peer, "");
  peer.close();
  CHECK(reply.get().error().fault == call_fault::broken);
}

TEST_CASE("a redirect from http to https is not followed, and the error says what to write") {
  scripted call{{.follow_redirects = true}};
  auto pending = call.ask();
  tcp::socket peer = call.acceptor.accept();
  answer(peer, "HTTP/1.1 308 Moved\r\nLocation: https://127.0.0.1:1/api?secret\r\nContent-Length: 0\r\n\r\n");
  CHECK_THAT(pending.get().error().detail,
             Catch::Contains("redirects to https://127.0.0.1:1; begin the URL with https://"));
}

TEST_CASE("a reply is read however it is framed, and a redirect is only a reply") {
  const auto [bytes, status] = GENERATE(table<std::string, int>({
      {"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n1\r\no\r\n1\r\nk\r\n0\r\n\r\n", 200},
      {"HTTP/1.0 200 OK\r\n\r\nok", 200},
      {"HTTP/1.1 103 Early Hints\r\n\r\n" + std::string{plain_ok}, 200},
      {"HTTP/1.1 302 Found\r\nLocation: /elsewhere\r\nContent-Length: 2\r\n\r\nok", 302},
  }));
  scripted call;
  auto pending = call.ask();
  tcp::socket peer = call.acceptor.accept();
  answer(peer, bytes);
  peer.close();
  const http::response reply = pending.get().value();
  CHECK(reply.status == status);
  CHECK(reply.body == "ok");
}

TEST_CASE("a fault says whether the request can have been acted on") {
  SECTION("nobody listens") {
    scripted call;
    ::shutdown(call.acceptor.native_handle(), SHUT_RD);
    CHECK(call.ask().get().error().fault == call_fault::unreachable);
  }
  SECTION("no answer") {
    scripted call{{.timeout = duration{1000}}};
    CHECK(call.ask().get().error().fault == call_fault::timed_out);
  }
  SECTION("no whole answer") {
    scripted call;
    auto reply = call.ask();
    tcp::socket peer = call.acceptor.accept();
    answer(peer, GENERATE("", "SSH-2.0\r\n\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\nhalf"));
    peer.close();
    CHECK(reply.get().error().fault == call_fault::broken);
  }
}

TEST_CASE("an abandoned call ends at once, and its server hears of it") {
  echo_site site;
  const std::stop_source stop;
  const http::client client{site.threads.context.get_executor(), site.url()};
  auto reply =
      site.threads.start(client.send({.method = "GET", .target = "/hold", .abandoned = stop.get_token()}));
  REQUIRE(echo_site::reaches(site.held, 1));
  stop.request_stop();
  CHECK(reply.get().error().fault == call_fault::abandoned);
  CHECK(echo_site::reaches(site.abandoned, 1));
}

TEST_CASE("a reply past the cap is refused, or cut if that is asked for") {
  echo_site site;
  const auto call = [&site](bool truncate) {
    const http::client client{
        site.threads.context.get_executor(), site.url(), {.max_reply = 8, .truncate_reply = truncate}};
    return site.threads.start(client.send({.method = "POST", .body = std::string(100'000, 'x')})).get();
  };
  CHECK_THAT(call(false).error().detail, Catch::Contains("over the 8 B limit"));
  CHECK(call(true).value().body == "POST / x");
}

TEST_CASE("HTTPS needs a trusted certificate for the very host") {
  const auto [name, host, trusted, complaint] = GENERATE(table<const char*, std::string, bool, std::string>({
      {"DNS:localhost", "localhost", true, ""},
      {"IP:127.0.0.1", "127.0.0.1", true, ""},
      {"DNS:localhost", "localhost", false, "self-signed"},
      {"DNS:other.test", "localhost", true, "matches target host name"},
      {"DNS:localhost", "127.0.0.1", true, "matches target host name"},
  }));
  const temp_folder folder;
  asio::ssl::context tls = certified(name, folder.path() / "ca.pem");
  scripted call{{.ca_file = trusted ? folder.path() / "ca.pem" : ""}, "https://" + host};
  auto pending = call.ask();
  asio::ssl::stream<tcp::socket> peer{call.acceptor.accept(), tls};
  boost::system::error_code error;
  error = peer.handshake(asio::ssl::stream_base::server, error);
  if (!complaint.empty()) {
    const http::call_error refused = pending.get().error();
    CHECK(refused.fault == call_fault::unreachable);
    CHECK_THAT(refused.detail, Catch::Contains(complaint));
    return;
  }
  REQUIRE(!error);
  answer(peer, plain_ok);
  CHECK(pending.get().value().body == "ok");
  pending = call.ask();
  answer(peer, plain_ok);
  CHECK(pending.get().value().body == "ok");
}

}  // namespace
}  // namespace headway::test

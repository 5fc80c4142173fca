// The HTTP server of `--watch`, and its guards. It is a module of its own, so that other commands neither
// load nor need cpp-httplib.
#include "watch/server.hpp"

#include "page_files.hpp"

#include <keel/error.hpp>

#include <fmt/format.h>
#include <httplib.h>

#include <charconv>
#include <future>
#include <random>

namespace tools::watch {
namespace {

using httplib::Request;
using httplib::Response;

constexpr const char* kLoopback = "127.0.0.1";
constexpr size_t kLargestBody = size_t{64} << 10;
constexpr size_t kThreads = 8;

const httplib::Headers& policies() {
  static const httplib::Headers headers{
      {"Content-Security-Policy",
       "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
       "base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'"},
      {"Cross-Origin-Resource-Policy", "same-origin"},
      {"X-Content-Type-Options", "nosniff"},
      {"Referrer-Policy", "same-origin"},
      {"Cache-Control", "no-store"}};
  return headers;
}

std::string random_token() {
  std::random_device source("/dev/urandom");
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", source(), source(), source(), source());
}

/// In a time that does not tell where they differ.
bool starts_with_secret(const std::string& text, const std::string& secret) {
  if (text.size() < secret.size()) return false;
  int difference = 0;
  for (size_t i = 0; i < secret.size(); ++i) difference |= text[i] ^ secret[i];
  return difference == 0;
}

/// A site whose name has been pointed at this machine still sends its own name. Any port will do, since a
/// tunnel may end at another.
bool is_loopback(const std::string& host) {
  const size_t colon = host.find_last_not_of("0123456789");
  const std::string name = colon != std::string::npos && host[colon] == ':' ? host.substr(0, colon) : host;
  return name == kLoopback || name == "localhost" || name == "[::1]";
}

std::string type_of(const std::string& file) {
  if (file.ends_with(".svg")) return "image/svg+xml";
  return fmt::format("text/{}; charset=utf-8",
                     file.ends_with(".js") ? "javascript" : file.substr(file.rfind('.') + 1));
}

void refuse(Response& response, int status, const std::string& reason) {
  response.status = status;
  response.set_content(reason, "text/plain; charset=utf-8");
}

class HttpServer final : public Server {
 public:
  HttpServer(int port, Answer answer) : answer_(std::move(answer)) {
    // With one request to a connection, the unread body of a refused one is never taken for another.
    http_.set_keep_alive_max_count(1).set_keep_alive_timeout(1).set_tcp_nodelay(true);
    http_.set_default_headers(policies());
    http_.new_task_queue = [] { return new httplib::ThreadPool(kThreads); };
    // The library's default, SO_REUSEPORT, would let another process take a share of the requests.
    http_.set_socket_options([](int socket) {
      const int yes = 1;
      setsockopt(socket, SOL_SOCKET, SO_REUSEADDR, &yes, sizeof yes);
    });
    http_.set_pre_routing_handler([this](const Request& request, Response& response) {
      using Outcome = httplib::Server::HandlerResponse;
      return admit(request, response) ? Outcome::Unhandled : Outcome::Handled;
    });
    http_.Get(root_ + "([a-z.]{0,32})", send_file);
    http_.Post(root_ + "([a-z]{1,32})", [this](const Request& request, Response& response) {
      keel::status_of([&](const char* reason) { refuse(response, 400, reason); },
                      [&] {
                        response.set_content(answer_(request.matches[1], request.body),
                                             "application/octet-stream");
                      });
    });
    port_ = port == 0 ? http_.bind_to_any_port(kLoopback) : http_.bind_to_port(kLoopback, port) ? port : -1;
    if (port_ < 0) {
      throw std::runtime_error(
          fmt::format("cannot serve the page on port {} of {}: {}; give another --watch-port", port,
                      kLoopback, std::generic_category().message(errno)));
    }
    listening_ = std::async(std::launch::async, [this] { http_.listen_after_bind(); });
    // Until it listens, it would miss the order to stop.
    while (!http_.is_running() &&
           listening_.wait_for(std::chrono::milliseconds(1)) != std::future_status::ready)
      continue;
  }

  HttpServer(const HttpServer&) = delete;
  HttpServer& operator=(const HttpServer&) = delete;
  ~HttpServer() override { http_.stop(); }

  std::string address() const override { return fmt::format("http://{}:{}{}", kLoopback, port_, root_); }

 private:
  /// Comes before the body is read.
  bool admit(const Request& request, Response& response) const {
    const auto deny = [&](int status, const std::string& reason) {
      return refuse(response, status, reason), false;
    };
    const std::string host = request.get_header_value("Host");
    if (request.get_header_value_count("Host") != 1 || !is_loopback(host))
      return deny(403, "the host must be 127.0.0.1 or localhost");
    if (request.has_header("Origin") && request.get_header_value("Origin") != "http://" + host)
      return deny(403, "the request comes from another site");
    if (!starts_with_secret(request.path, root_))
      return deny(403, "the token is missing or wrong; open the whole address that keel printed");
    if (request.method == "GET") return true;
    if (request.method != "POST") return deny(405, "expected GET or POST");
    const std::string length = request.get_header_value("Content-Length");
    size_t bytes = 0;
    if (request.has_header("Transfer-Encoding") || request.has_header("Content-Encoding") ||
        std::from_chars(length.data(), length.data() + length.size(), bytes).ec != std::errc())
      return deny(411, "expected a plain body, with a Content-Length");
    return bytes <= kLargestBody ||
           deny(413, fmt::format("the request has {} bytes; expected at most {}", bytes, kLargestBody));
  }

  static void send_file(const Request& request, Response& response) {
    const std::string wanted = request.matches[1].length() > 0 ? request.matches[1].str() : "index.html";
    for (const auto& [name, text] : kPageFiles) {
      if (wanted == name) return response.set_content(text, type_of(wanted));
    }
    refuse(response, 404, "there is no such file");
  }

  Answer answer_;
  const std::string root_ = "/" + random_token() + "/";
  int port_ = 0;
  httplib::Server http_;
  // Last, so that it ends first.
  std::future<void> listening_;
};

std::unique_ptr<Server> serve(int port, Answer answer) {
  return std::make_unique<HttpServer>(port, std::move(answer));
}

}  // namespace
}  // namespace tools::watch

extern "C" KEEL_EXPORT const tools::watch::ServerModule keel_command_watch{tools::watch::serve};

// What the module command-watch.so exports, as `keel_command_watch`.
#pragma once

#include <functional>
#include <memory>
#include <string>

namespace tools::watch {

/// Answers a call of the page, on any thread. What it throws goes back as a refusal.
using Answer = std::function<std::string(const std::string& call, const std::string& body)>;

/// Serves the page's files and its calls, until it is destroyed.
class Server {
 public:
  virtual ~Server() = default;
  /// With the token.
  virtual std::string address() const = 0;
};

struct ServerModule {
  /// Port 0 takes a free one.
  std::unique_ptr<Server> (*serve)(int port, Answer answer);
};

}  // namespace tools::watch

// A command that runs with --watch, and the calls that its page makes.
#pragma once

#include "io/system.hpp"

#include <httplib.h>
#include <nlohmann/json.hpp>

#include <csignal>
#include <fstream>
#include <future>
#include <sstream>

namespace test {

using Json = nlohmann::json;
using Words = std::vector<std::string>;

inline constexpr const char* kLoopback = "127.0.0.1";

/// Throws if that takes a minute.
inline void wait_until(const std::string& what, const std::function<bool()>& condition) {
  for (const tools::Stopwatch clock; !condition();
       std::this_thread::sleep_for(std::chrono::milliseconds(10))) {
    if (clock.seconds() > 60) throw std::runtime_error("gave up waiting for " + what);
  }
}

/// A program that is ended, if it still runs, with this object.
class Background {
 public:
  explicit Background(Words words) {
    // A shell's background jobs ignore it, and pass that on.
    std::signal(SIGINT, SIG_DFL);
    words.insert(words.begin(), {"sh", "-c", R"(echo "process $$;"; exec "$@")", "sh"});
    status_ = std::async(std::launch::async, tools::run_program, words, folder_ / "log");
    process_ = std::stoi(await("process (\\d+);")[1]);
  }
  Background(const Background&) = delete;
  Background& operator=(const Background&) = delete;
  ~Background() { signal(SIGTERM); }

  std::string log() const { return (std::ostringstream() << std::ifstream(folder_ / "log").rdbuf()).str(); }
  void signal(int number) const {
    if (!ended()) kill(process_, number);
  }
  int status() const {
    return wait_until("the program to end", [&] { return ended(); }), status_.get();
  }

  /// The groups of a pattern, once the program has printed it.
  Words await(const std::string& pattern) const {
    std::string text;
    std::smatch found;
    wait_until(pattern, [&] {
      const bool over = ended();
      if (std::regex_search(text = log(), found, std::regex(pattern))) return true;
      return over ? throw std::runtime_error("the program ended early:\n" + text) : false;
    });
    return {found.begin(), found.end()};
  }

 private:
  bool ended() const { return status_.wait_for(std::chrono::seconds(0)) == std::future_status::ready; }

  tools::ScratchDirectory folder_;
  std::shared_future<int> status_;
  int process_ = 0;
};

inline Words joined(Words words, const Words& more) {
  words.insert(words.end(), more.begin(), more.end());
  return words;
}

class Watched : public Background {
 public:
  explicit Watched(const Words& words)
      : Background(joined(joined({KEEL_TEST_BIN "/keel"}, words), {"--watch"})) {
    const Words found = await(R"(http://127\.0\.0\.1:(\d+)(/[0-9a-f]+/))");
    address = found[0];
    port = std::stoi(found[1]);
    root = found[2];
  }

  std::string address;
  int port;
  std::string root;

  httplib::Client client() const { return httplib::Client(kLoopback, port); }

  /// Throws a refusal.
  std::string post(const std::string& call, const Json& request = Json::object()) const {
    httplib::Client http = client();
    http.set_read_timeout(60);
    const httplib::Result reply = http.Post(root + call, request.dump(), "application/json");
    if (!reply || reply->status != 200) throw std::runtime_error(reply ? reply->body : "no reply to " + call);
    return reply->body;
  }
  Json call(const std::string& name, const Json& request = Json::object()) const {
    return Json::parse(post(name, request));
  }

  /// The header, with the values as `values`.
  Json frame(const std::string& name, const Json& request = Json::object()) const {
    const std::string bytes = post(name, request);
    uint32_t length = 0;
    std::memcpy(&length, bytes.data(), sizeof length);
    std::vector<float> values((bytes.size() - sizeof length - length) / sizeof(float));
    std::copy_n(bytes.data() + sizeof length + length, values.size() * sizeof(float),
                reinterpret_cast<char*>(values.data()));
    Json header = Json::parse(bytes.substr(sizeof length, length));
    header["values"] = values;
    return header;
  }

  /// The state, once `key` has this value.
  Json until(const std::string& key, const Json& value) const {
    Json state;
    wait_until(key + " to be " + value.dump(), [&] { return (state = call("state")).at(key) == value; });
    return state;
  }

  void step_to(int64_t step) const {
    for (int64_t done = call("state").at("step"); done < step; ++done) call("step");
    until("step", step);
  }
  /// Gives the log's entry.
  Json change(const std::string& name, const Json& value) const {
    const size_t before = call("state").at("changes").size();
    Json changes = call("change", {{"name", name}, {"value", value}}).at("changes");
    wait_until("the change", [&] { return (changes = call("state").at("changes")).size() > before; });
    return changes.back();
  }
  void run_at_full_speed() const { call("pace", {{"pace", 0}}), call("run"); }
  int finish() const {
    // The command may end before it replies.
    client().Post(root + "finish", "{}", "application/json");
    return status();
  }
};

}  // namespace test

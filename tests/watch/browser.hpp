// Headless Chromium, driven through WebDriver. It can reach nothing but this machine's loopback address.
#pragma once

#include "watched.hpp"

namespace test {

class Browser {
 public:
  Browser() : http_(kLoopback, std::stoi(driver_.await(R"(successfully on port (\d+)\.)")[1])) {
    http_.set_read_timeout(120);
    const Words flags{"--headless", "--window-size=1280,900", "--disable-gpu", "--disable-dev-shm-usage",
                      // Chromium has no sandbox for root, which runs the tests in a container.
                      "--no-sandbox", "--disable-background-networking", "--disable-component-update",
                      "--no-proxy-server", "--host-resolver-rules=MAP * ~NOTFOUND, EXCLUDE 127.0.0.1"};
    const Json wishes{{"goog:chromeOptions", {{"args", flags}}}, {"goog:loggingPrefs", {{"browser", "ALL"}}}};
    session_ +=
        "/" + post("", {{"capabilities", {{"alwaysMatch", wishes}}}}).at("sessionId").get<std::string>();
  }
  Browser(const Browser&) = delete;
  Browser& operator=(const Browser&) = delete;
  ~Browser() { http_.Delete(session_); }

  /// Forgets the former page's complaints.
  void open(const std::string& address) {
    post("/url", {{"url", "about:blank"}});
    complaints();
    post("/url", {{"url", address}});
  }

  /// `$` finds an element by its selector.
  Json evaluate(const std::string& expression) {
    return post("/execute/sync",
                {{"script", "const $ = s => document.querySelector(s); return " + expression},
                 {"args", Json::array()}});
  }
  void await(const std::string& condition) {
    wait_until(condition, [&] { return evaluate("Boolean(" + condition + ")") == true; });
  }
  void await_text(const std::string& selector, const std::string& text) {
    await("$(" + Json(selector).dump() + ")?.innerText.includes(" + Json(text).dump() + ")");
  }

  void click(const std::string& selector) { post(find(selector) + "/click", Json::object()); }
  /// Replaces the text, and presses Enter.
  void type(const std::string& selector, const std::string& text) {
    post(find(selector) + "/value", {{"text", "\uE009a\uE000" + text + "\uE007"}});
  }

  /// The console's errors and warnings, which include whatever the page's policy blocked.
  std::string complaints() {
    std::string text;
    for (const Json& entry : post("/se/log", {{"type", "browser"}}))
      text += entry.at("message").get<std::string>() + "\n";
    return text;
  }

 private:
  Json post(const std::string& path, const Json& request) {
    const httplib::Result reply = http_.Post(session_ + path, request.dump(), "application/json");
    if (!reply || reply->status != 200)
      throw std::runtime_error(path + " failed: " + (reply ? reply->body.substr(0, 500) : driver_.log()));
    return Json::parse(reply->body).at("value");
  }

  std::string find(const std::string& selector) {
    return "/element/" +
           post("/element", {{"using", "css selector"}, {"value", selector}}).front().get<std::string>();
  }

  Background driver_{{"chromedriver", "--port=0"}};
  httplib::Client http_;
  std::string session_ = "/session";
};

}  // namespace test

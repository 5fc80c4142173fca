// --watch, --replay and --profile, as their users meet them.
#include "browser.hpp"
#include "fem/files.hpp"
#include "fem/folder.hpp"
#include "io/hdf5.hpp"

#include <fmt/format.h>

namespace test {
namespace {

bool contains(const std::string& text, const std::string& part) {
  return text.find(part) != std::string::npos;
}

/// A folder of small problems. A command's output is `out` unless it says otherwise.
struct Desk : Folder {
  std::string path(const std::string& name) const { return home / name; }
  Words placed(const Words& words) const { return joined(words, {"--devices", devices(), "-t", "1"}); }

  void run(const Words& words) const { REQUIRE_MESSAGE(run_plain(joined(words, {"-t", "1"})) == 0, log()); }
  void expect_failure(const Words& words, const std::string& reason) const {
    CHECK(run_plain(words) == 1);
    CHECK_MESSAGE(contains(log(), reason), log());
  }

  /// An array focuses a steady wave.
  Words ultrasound(const std::string& output, const Json& changes = Json::object()) const {
    Json job = Json::parse(R"({
      "Nx": 40, "Ny": 24, "dx": 0.0005, "origin": [0, -0.006], "Nt": 60, "c0": 1500, "rho0": 1000,
      "frequency": 500e3, "array": "linear", "array_elements": 8, "array_pitch": 0.001,
      "element_position": [0.001, 0], "element_pressure": 1e5, "focus": [0.01, 0],
      "sensor_position": [[0.003, 0], [0.005, 0.002]], "outputs": ["p_points", "p_final", "p_max_all"]})");
    job.update(changes);
    return {"ultrasound", write(output + ".job", job.dump()), "-o", path(output)};
  }
  std::vector<float> pressures(const std::string& output) const {
    const auto file = tools::hdf5::File::open(path(output));
    std::vector<float> all;
    for (const char* name : {"p_points", "p_max_all", "p_final"})
      std::ranges::copy(file.dataset(name).read_all<float>(), std::back_inserter(all));
    return all;
  }

  /// u rises evenly from 0 at x = 0 to 10 at x = 2.
  Words wall(const std::string& output, const std::string& hot = "hot") const {
    return {"fem",         write("wall.msh", replaced(MshWriter(4, false).text, "hot", hot)),
            "--dirichlet", "cold side=0",
            "--dirichlet", hot + "=10",
            "-o",          path(output)};
  }

  /// 5 by 5 by 5 points, a unit apart.
  std::string lattice() const {
    std::string table;
    for (int i = 0; i < 125; ++i) table += fmt::format("{},{},{}\n", i % 5, i / 5 % 5, i / 25);
    return write("points.csv", table);
  }

  Words carpet(const std::string& output) const {
    return {"fractal", "carpet", "--level", "3", "--steps", "12", "--rule", "B3/S23", "-o", path(output)};
  }

  /// Checks that the log of `steered` gives its bytes again, and that the command alone does not.
  void check_replay(Words words, const std::string& steered) const {
    words.back() = path("again-" + steered);
    run(joined(words, {"--replay", path(steered + ".steering.json")}));
    CHECK(file_text(words.back()) == file_text(path(steered)));
    CHECK(file_text(words.back() + ".steering.json") == file_text(path(steered + ".steering.json")));
    run(words);
    CHECK(file_text(words.back()) != file_text(path(steered)));
  }

  std::filesystem::path home = std::filesystem::path(write("log", "")).parent_path();
};

TEST_CASE_FIXTURE(Desk, "the server answers only its own page") {
  const Watched command(placed(carpet("out.npy")));
  const std::string host = fmt::format("127.0.0.1:{}", command.port);
  const auto status = [&](const std::string& path, const httplib::Headers& headers,
                          const std::string& body = "") {
    httplib::Client http = command.client();
    const httplib::Result reply =
        body.empty() ? http.Get(path, headers) : http.Post(path, headers, body, "text/plain");
    return reply ? reply->status : -1;
  };
  const std::string& root = command.root;
  CHECK(root.size() == 34);
  CHECK(Watched(placed(carpet("other.npy"))).root != root);
  CHECK(status(root, {}) == 200);
  CHECK(status(root + "state", {{"Origin", "http://" + host}}, "{}") == 200);
  CHECK(status(root + "state", {{"Host", "localhost:9000"}, {"Origin", "http://localhost:9000"}}, "{}") ==
        200);

  CHECK(status("/", {}) == 403);
  CHECK(status("/main.js", {}) == 403);
  CHECK(status("/" + std::string(32, '0') + "/run", {}, "{}") == 403);
  for (const char* other :
       {"example.invalid", "127.0.0.1.example.invalid:80", "localhost.example.invalid", ""})
    CHECK(status(root + "run", {{"Host", other}}, "{}") == 403);
  for (const char* other : {"http://example.invalid", "null", "http://127.0.0.1:1"})
    CHECK(status(root + "run", {{"Origin", other}}, "{}") == 403);
  CHECK(status(root + "run", {}) == 404);
  CHECK(status(root + "../log", {}) == 404);
  CHECK(status(root + "run", {{"Content-Length", "65537"}}, "{}") == 413);
  CHECK(status(root + "run", {{"Transfer-Encoding", "chunked"}}, "{}") == 411);
  CHECK(status(root + "run", {{"Content-Encoding", "gzip"}}, "{}") == 411);
  CHECK(status(root + "run", {}, "{") == 400);
  CHECK(status(root + "change", {}, std::string(30000, '[') + std::string(30000, ']')) == 400);
  CHECK(status(root + "change", {}, R"({"name": "steps", "value": 3})") == 400);
  CHECK(status(root + "frame", {}, R"({"view": 9})") == 400);
  CHECK(command.call("state")["phase"] == "waiting");
  CHECK(contains(command.client().Get(root)->get_header_value("Content-Security-Policy"),
                 "default-src 'none'"));

  // The kernel lists a listening socket with its address.
  CHECK(contains(file_text("/proc/net/tcp"), fmt::format("0100007F:{:04X} 00000000:0000 0A", command.port)));
  expect_failure(joined(carpet("other.npy"), {"--watch", "--watch-port", std::to_string(command.port)}),
                 "give another --watch-port");
  CHECK(command.finish() == 0);
}

TEST_CASE_FIXTURE(Desk, "a steered wave is replayed to the bit, also across checkpoints") {
  {
    const Watched command(placed(ultrasound("steered")));
    command.step_to(12);
    CHECK(command.change("focus", {0.008, 0.003})["step"] == 12);
    CHECK(command.change("focus", {1, 2, 3, 4})["refusal"] != "");
    command.step_to(30);
    command.change("element_pressure", "2e5");
    command.run_at_full_speed();
    command.until("phase", "ended");
    const Json frame = command.frame("frame", {{"view", 0}});
    const Json trace = command.frame("trace");
    REQUIRE(command.finish() == 0);
    const auto file = tools::hdf5::File::open(path("steered"));
    CHECK(frame["values"] == file.dataset("p_final").read_all<float>());
    CHECK(frame["y"]["low"].get<double>() == doctest::Approx(-0.00625));
    CHECK(trace["values"] == file.dataset("p_points").read_all<float>());
    CHECK(file.attribute("keel_steered") == "element_pressure, focus");
  }
  const Words replay{"--replay", path("steered.steering.json")};
  run(joined(ultrasound("again"), replay));
  CHECK(pressures("again") == pressures("steered"));
  run(ultrasound("plain"));
  CHECK(pressures("plain") != pressures("steered"));

  // Once a part has been steered, the later ones find its log by themselves.
  const Words part =
      joined(ultrasound("parts"), {"--checkpoint_file", path("state"), "--checkpoint_timesteps", "20"});
  run(joined(part, replay));
  run(part);
  run(joined(part, replay));
  CHECK(pressures("parts") == pressures("steered"));
  CHECK(file_text(path("parts.steering.json")) == file_text(path("steered.steering.json")));
}

TEST_CASE_FIXTURE(Desk, "running again gives the result of the changed problem") {
  const Watched command(placed(ultrasound("steered", {{"record_start", 5}})));
  command.run_at_full_speed();
  command.until("phase", "ended");
  command.change("focus", {0.008, 0.003});
  command.call("restart");
  REQUIRE(command.finish() == 0);
  run(ultrasound("moved", {{"record_start", 5}, {"focus", {0.008, 0.003}}}));
  CHECK(pressures("steered") == pressures("moved"));
  run(joined(ultrasound("again", {{"record_start", 5}}), {"--replay", path("steered.steering.json")}));
  CHECK(pressures("again") == pressures("moved"));
}

TEST_CASE_FIXTURE(Desk, "a new load runs an ended solve on, and Ctrl-C writes it") {
  const Watched command(placed(wall("steered")));
  command.call("run");
  command.until("phase", "ended");
  CHECK(command.change("dirichlet_values", {4, 12})["value"] == Json{4, 12});
  command.until("phase", "ended");
  const Json frame = command.frame("frame", {{"view", 0}});
  const int width = frame["width"];
  for (int column = 0; column < width; column += 37)
    CHECK(frame["values"][5 * width + column].get<double>() ==
          doctest::Approx(4 + 8 * (column + 0.5) / width));
  command.signal(SIGINT);
  REQUIRE(command.status() == 0);
  CHECK(peak(vtu_array(file_text(path("steered")), "u")) == 12);
  check_replay(wall(""), "steered");
}

TEST_CASE_FIXTURE(Desk, "a change that costs the solver its plan can be mended") {
  Words words = wall("steered");
  words[4] = "--neumann";
  const Watched command(placed(words));
  command.call("run");
  command.until("phase", "ended");
  command.change("flux", Json::array({4}));
  command.until("phase", "ended");
  command.change("tolerance", "1e-9");
  CHECK(command.change("conductivity_by_region", {1e60, 1})["refusal"] != "");
  command.until("phase", "failed");
  command.change("conductivity_by_region", {3, 1});
  command.until("phase", "ended");
  REQUIRE(command.finish() == 0);
  check_replay(words, "steered");
}

TEST_CASE_FIXTURE(Desk, "a solid mesh is cut by the chosen plane") {
  // One tetrahedron at the corner of the unit cube, in which u = z.
  const std::string mesh =
      write("corner.msh",
            "$MeshFormat\n2.2 0 8\n$EndMeshFormat\n$Nodes\n4\n1 0 0 0\n2 1 0 0\n3 0 1 0\n4 0 0 1\n$EndNodes\n"
            "$Elements\n3\n1 15 2 1 1 4\n2 2 2 2 1 1 2 3\n3 4 2 3 1 1 2 3 4\n$EndElements\n");
  const Watched command(placed({"fem", mesh, "--dirichlet", "1=1", "--dirichlet", "2=0", "-o", path("out")}));
  command.call("run");
  command.until("phase", "ended");
  const Json frame = command.frame("frame", {{"view", 0}, {"axis", 2}, {"index", 25}});
  const double z = frame["cut"]["position"];
  CHECK(z == doctest::Approx(0.25).epsilon(0.01));
  std::vector<double> inside = frame["values"];
  inside.resize(frame["width"].get<size_t>() * frame["height"].get<size_t>());
  const auto pixels = static_cast<double>(inside.size());
  std::erase_if(inside, [](double value) { return std::isnan(value); });
  CHECK(static_cast<double>(inside.size()) / pixels == doctest::Approx((1 - z) * (1 - z) / 2).epsilon(0.002));
  CHECK(largest_difference(inside, std::vector(inside.size(), z)) < 1e-7);
  CHECK(command.finish() == 0);
}

TEST_CASE_FIXTURE(Desk, "an unknown solver gets its page from its schema") {
  const Words words{"run",           "probe",
                    "--plugin-path", KEEL_TEST_PLUGINS,
                    "--set",         "operation=sum",
                    "--set",         "values=1,2,3,4,5,6,7;8,9,10,11,12,13,14",
                    "--out",         "values=" + path("steered.npy")};
  const Watched command(placed(words));
  const Json description = command.call("description");
  REQUIRE(description["views"].size() == 1);
  REQUIRE(description["controls"].size() == 1);
  Json values = description["controls"][0]["value"];
  CHECK(values[1][6] == 14);
  values[1][6] = 99;
  command.change("values", values);
  command.call("restart");
  command.until("phase", "ended");
  const Json frame = command.frame("frame", {{"view", 0}});
  CHECK(frame["kind"] == "image");
  CHECK(frame["width"] == 7);
  CHECK(frame["values"].back() == 99);
  REQUIRE(command.finish() == 0);
  const std::string steered = file_text(path("steered.npy"));
  run(words);
  CHECK(file_text(path("steered.npy")) != steered);
  run(joined(words, {"--replay", path("steered.npy.steering.json")}));
  CHECK(file_text(path("steered.npy")) == steered);
}

TEST_CASE_FIXTURE(Desk, "each right-hand side has its own run in the log") {
  const Words words{
      "solve",    write("a.mtx", kMarket),
      "--solver", "jacobi",
      "--rhs",    write("b.mtx", "%%MatrixMarket matrix array real general\n3 2\n1\n0\n0\n0\n0\n1\n"),
      "-o",       path("steered")};
  const Watched command(placed(words));
  command.change("tolerance", "1e-3");
  command.call("run");
  wait_until("the last run", [&] { return command.call("state")["holds"] == true; });
  command.until("phase", "ended");
  command.change("tolerance", "1e-6");
  REQUIRE(command.finish() == 0);
  CHECK(Json::parse(file_text(path("steered.steering.json")))["runs"].size() == 2);
  check_replay(words, "steered");

  const std::string kept = file_text(path("steered.steering.json"));
  const Watched killed(placed(words));
  killed.call("run");
  wait_until("the last run", [&] { return killed.call("state")["holds"] == true; });
  killed.signal(SIGTERM);
  CHECK(killed.status() != 0);
  CHECK(file_text(path("steered.steering.json")) == kept);

  Json fewer = Json::parse(kept);
  fewer["runs"].erase(1);
  expect_failure(joined(words, {"--replay", write("fewer.json", fewer.dump())}), "it has 1 run; expected 2");
}

TEST_CASE_FIXTURE(Desk, "a rule and a search are steered and replayed") {
  const Watched fractal(placed(carpet("steered.npy")));
  fractal.step_to(5);
  fractal.change("rule", Json::parse("[[0, 1, 0, 1, 0, 0, 0, 0, 0], [0, 1, 1, 1, 0, 0, 0, 0, 0]]"));
  REQUIRE(fractal.finish() == 0);
  check_replay(carpet(""), "steered.npy");

  const Words words{"neighbors", lattice(), "--knn", "2", "-o", path("steered.csv")};
  const Watched search(placed(words));
  search.call("run");
  search.until("phase", "ended");
  search.change("k", "5");
  REQUIRE(search.finish() == 0);
  check_replay(words, "steered.csv");
  run({"neighbors", lattice(), "--knn", "5", "-o", path("five.csv")});
  CHECK(file_text(path("steered.csv")) == file_text(path("five.csv")));
}

TEST_CASE_FIXTURE(Desk, "a solver's failure is shown, and Finish then keeps the earlier result") {
  write("out", "earlier");
  const Watched command(placed(
      {"solve", write("a.mtx", kMarket), "--solver", "jacobi", "--max-iterations", "3", "-o", path("out")}));
  command.call("run");
  CHECK(contains(command.until("phase", "failed")["failure"], "residual"));
  CHECK(command.finish() == 1);
  CHECK(file_text(path("out")) == "earlier");
}

TEST_CASE_FIXTURE(Desk, "a log that cannot be followed is refused") {
  const auto refused = [&](const Json& difference, const std::string& reason) {
    Json log{{"format", "keel_steering"},
             {"format_version", 1},
             {"solver", "poisson"},
             {"runs", Json::parse("[[]]")}};
    log.update(difference);
    expect_failure(joined(wall("out"), {"--replay", write("log.json", log.dump())}), reason);
    CHECK(!std::filesystem::exists(path("out")));
  };
  const auto making = [](const std::string& change) {
    return Json{{"runs", Json::parse("[[" + change + "]]")}};
  };
  refused({{"format", "other"}}, "no log of --watch");
  refused({{"format_version", 2}}, "this Keel reads 1");
  refused({{"solver", "life"}}, "expected \"poisson\"");
  refused({{"problem", "0123"}}, "another problem");
  refused({{"runs", Json::parse("[[], []]")}}, "it has 2 runs; expected 1");
  refused(making(R"({"step": -1, "name": "tolerance", "value": 1})"), "a whole `step`");
  refused(making(R"({"step": 0, "name": "method", "value": "cg"})"), "cannot change during a run");
  refused(making(R"({"step": 0, "name": "dirichlet_values", "value": [1, 2, 3]})"), "expected (2)");
  refused(making(R"({"step": 0, "name": "conductivity_by_region", "value": [1, -1]})"), "at step 0");
  refused(making(R"({"step": 500, "name": "tolerance", "value": 0.1})"), "before the change to `tolerance`");
  const std::string at_0 = R"(, {"step": 0, "name": "tolerance", "value": 0.01})";
  refused(making(R"({"step": 1, "name": "tolerance", "value": 0.1})" + at_0), "change 2 of run 1");
  for (const char* restart :
       {R"({"step": 1, "restart": true})", R"({"step": 1, "name": "guess", "value": 1})"}) {
    Json log = making(restart + at_0);
    log.update({{"format", "keel_steering"}, {"format_version", 1}, {"solver", "poisson"}});
    run(joined(wall("restarted"), {"--replay", write("log.json", log.dump())}));
  }
  expect_failure(joined(wall("out"), {"--watch", "--mpi"}), "leave out --mpi");
}

TEST_CASE_FIXTURE(Desk, "a power has 10 dB to a decade, and an amplitude 20") {
  const Json outputs = Watched(placed(ultrasound("out"))).call("description")["outputs"];
  CHECK(outputs["intensity"]["decibels"] == 10);
  CHECK(outputs["heat"]["decibels"] == 10);
  CHECK(outputs["p_final"]["decibels"] == 20);
}

TEST_CASE_FIXTURE(Desk, "a derived option follows the one that is changed") {
  const Watched command(placed(
      {"run", "lennard_jones", "--set", "positions=0,0;1,0;0,1;2,2", "--out", "forces=" + path("out.npy")}));
  command.change("sigma", "2");
  wait_until("the new cutoff", [&] { return command.call("state")["values"]["cutoff"] == 5; });
}

TEST_CASE_FIXTURE(Desk, "inputs that cannot be accepted get no control") {
  const auto controls = [&](const Words& words) {
    const Watched command(placed(words));
    CHECK(command.call("state")["changes"].empty());
    const Json description = command.call("description");
    std::set<std::string> names;
    for (const Json& control : description["controls"]) names.insert(control["name"].get<std::string>());
    return names;
  };
  using Names = std::set<std::string>;
  CHECK(controls(ultrasound("out")) ==
        Names{"element_apodisation", "element_delay", "element_pressure", "focus", "source_gain"});
  CHECK(controls({"demo", "-o", path("out.png")}) == Names{"p_source_input", "source_gain"});
  CHECK(controls(carpet("out.npy")) == Names{"rule"});
  CHECK(controls(wall("out")) == Names{"conductivity_by_region", "dirichlet_values", "guess",
                                       "reaction_by_region", "source_by_region", "tolerance"});
}

TEST_CASE_FIXTURE(Desk, "every solver command reports its profile") {
  for (const Words& words : {ultrasound("out"), wall("out"), carpet("out.npy"),
                             Words{"solve", write("a.mtx", kMarket), "-o", path("out")},
                             Words{"pairs", lattice(), "--bins", "4", "--max", "2", "-o", path("out")},
                             Words{"neighbors", lattice(), "--knn", "2", "-o", path("out.csv")}}) {
    CAPTURE(words[0]);
    std::filesystem::remove(path("report.json"));
    run(joined(words, {"--profile-out", path("report")}));
    CHECK(contains(file_text(path("report.json")), "kernels"));
  }
  expect_failure(joined(carpet("out.png"), {"--profile-out", path("out")}), "it is also the output");
  expect_failure(joined(wall("out"), {"--profile-out", path("absent/report")}), "cannot write");
}

/// How many colours a canvas has.
std::string colours_in(const std::string& canvas) {
  return fmt::format(
      "(c => new Set(new Uint32Array(c.getContext('2d').getImageData(0, 0, c.width, "
      "c.height).data.buffer)).size)($('{}'))",
      canvas);
}

TEST_CASE_FIXTURE(Desk, "the page shows and steers each kind of run" * doctest::test_suite("browser")) {
  Browser browser;
  const auto finish = [&](const Watched& command) {
    CHECK(browser.complaints() == "");
    CHECK(browser.evaluate(
              "performance.getEntriesByType('resource').every(r => r.name.startsWith(location.href))") ==
          true);
    browser.click("#finish");
    CHECK(command.status() == 0);
    browser.await_text("#phase", "Closed");
  };
  const auto await_end = [&](const Watched& command) {
    const Json state = command.until("phase", "ended");
    browser.await("$('#picture')?.dataset.step == " + state["step"].dump());
  };

  const Watched wave(placed(ultrasound("wave", {{"Nt", 40},
                                                {"Nz", 12},
                                                {"origin", {0, -0.006, -0.003}},
                                                {"pml", "inside"},
                                                {"pml_x_size", 2},
                                                {"pml_y_size", 2},
                                                {"pml_z_size", 2},
                                                {"element_height", 0.002},
                                                {"element_position", {0.002, 0, 0}},
                                                {"focus", {0.01, 0, 0}},
                                                {"sensor_position", Json::parse("[[0.004, 0, 0]]")}})));
  wave.call("pace", {{"pace", 1}});
  browser.open(wave.address);
  browser.await_text("#run", "Pause");
  browser.click("#run");
  browser.await_text("#phase", "Paused");
  const int64_t step = wave.call("state")["step"];
  browser.click("#step");
  browser.await(fmt::format("$('#picture').dataset.step == {}", step + 1));
  browser.click("#picture");
  browser.await_text("#changes", fmt::format("step {}focus", step + 1));
  browser.type("#control-element_pressure input[type=text]", "loud");
  browser.await_text("#control-element_pressure .refusal", "loud");
  CHECK(contains(browser.complaints(), "400"));
  browser.type("#control-element_pressure input[type=text]", "250000");
  browser.click("#axis option:first-child");
  browser.await_text("#position", "x = 10 mm");
  browser.click("#pace option:last-child");
  browser.click("#run");
  await_end(wave);
  browser.await("$('#trace').dataset.rows == 40");
  CHECK(browser.evaluate(colours_in("#picture")) > 200);
  CHECK(wave.call("state")["values"]["element_pressure"] == "250000");
  finish(wave);

  const std::string markup = "<img src=x id=made>";
  const Watched mesh(placed(wall("<b id=made>", markup)));
  browser.open(mesh.address);
  await_end(mesh);
  browser.await_text("#control-dirichlet_values", markup);
  browser.type("#control-dirichlet_values .knob:nth-of-type(2) input[type=text]", "30");
  browser.await_text("#changes", "dirichlet_values = 0, 30");
  browser.type("#control-conductivity_by_region input[type=text]", "-1");
  browser.await_text("#control-conductivity_by_region .refusal", "-1");
  CHECK(browser.evaluate("$('#control-conductivity_by_region input[type=text]').value") == "1");
  CHECK(browser.evaluate("$('#made')").is_null());
  finish(mesh);
  CHECK(peak(vtu_array(file_text(path("<b id=made>")), "u")) == 30);

  const Watched fractal(placed(carpet("carpet.npy")));
  browser.open(fractal.address);
  await_end(fractal);
  browser.click("#control-rule button:nth-of-type(7)");
  browser.await_text("#notice", "Run again uses it");
  browser.click("#restart");
  browser.await_text("#changes", "step 12run again");
  finish(fractal);
  run({"fractal", "carpet", "--level", "3", "--steps", "12", "--rule", "B36/S23", "-o", path("b36.npy")});
  CHECK(file_text(path("carpet.npy")) == file_text(path("b36.npy")));

  const Watched points(placed({"neighbors", lattice(), "--radius", "1.1", "-o", path("pairs.csv")}));
  browser.open(points.address);
  await_end(points);
  browser.await_text("#probe", "125 of 125 points");
  finish(points);
}

}  // namespace
}  // namespace test

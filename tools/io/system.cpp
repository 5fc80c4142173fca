#include "io/system.hpp"

#include <dlfcn.h>
#include <fcntl.h>
#include <malloc.h>
#include <spawn.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/resource.h>
#include <sys/time.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <csignal>
#include <cstring>

namespace tools {
namespace {

namespace fs = std::filesystem;

[[noreturn]] void fail(const std::string& action, int error = errno) {
  throw std::runtime_error("cannot " + action + ": " + std::generic_category().message(error));
}

constexpr size_t kMessageBytes = 1 << 16;

/// The temporary files that a signal must remove.
std::array<std::atomic<const char*>, 256> staged_paths;

void remove_staged_and_die(int signal) {
  for (const auto& path : staged_paths) {
    if (const char* name = path.load()) unlink(name);
  }
  std::signal(signal, SIG_DFL);
  std::raise(signal);
}

void replace_staged(const char* former, const char* next) {
  for (auto& path : staged_paths) {
    const char* expected = former;
    if (path.compare_exchange_strong(expected, next)) return;
  }
}

/// Removes what a killed run left: files with this prefix whose process is no more.
void remove_leftovers(const fs::path& folder, const std::string& prefix) {
  std::error_code ignored;
  for (const fs::path& path : fs::directory_iterator(folder, ignored)) {
    const std::string name = path.filename();
    if (!name.starts_with(prefix) || !name.ends_with(".part")) continue;
    const pid_t owner = std::atoi(name.c_str() + prefix.size());
    if (owner == getpid() || (owner > 0 && kill(owner, 0) != 0 && errno == ESRCH)) fs::remove(path, ignored);
  }
}

}  // namespace

StagedFile::StagedFile(const std::string& place, const std::vector<std::string>& inputs) {
  std::error_code error;
  // The result goes where a symbolic link points, and the link stays.
  place_ = fs::weakly_canonical(fs::absolute(place, error), error);
  if (error) fail("write " + place, error.value());
  if (place.empty() || (fs::exists(place_) && !fs::is_regular_file(place_))) {
    throw std::runtime_error("cannot write " + place + ": it is not a regular file");
  }
  for (const std::string& input : inputs) {
    if (fs::equivalent(input, place_, error))
      throw std::runtime_error("cannot write " + place + ": it is also an input");
  }
  if (fs::exists(place_) && access(place_.c_str(), W_OK) != 0) fail("write " + place);

  for (const int signal : {SIGHUP, SIGINT, SIGTERM, SIGPIPE, SIGQUIT, SIGXCPU}) {
    if (std::signal(signal, remove_staged_and_die) == SIG_IGN) std::signal(signal, SIG_IGN);
  }
  std::signal(SIGXFSZ, SIG_IGN);  // So that a file size limit is an ordinary failure to write.
  const std::string prefix =
      ".keel-" + std::to_string(std::hash<std::string>{}(host_name() + place_.filename().string())) + "-";
  remove_leftovers(place_.parent_path(), prefix);
  temporary_ = place_.parent_path() / (prefix + std::to_string(getpid()) + ".part");
  replace_staged(nullptr, temporary_.c_str());
  const int file = open(temporary_.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666);
  if (file < 0) {
    replace_staged(temporary_.c_str(), nullptr);
    fail("write " + place);
  }
  close(file);
  if (fs::exists(place_)) fs::permissions(temporary_, fs::status(place_).permissions(), error);
}

StagedFile::~StagedFile() {
  unlink(temporary_.c_str());
  replace_staged(temporary_.c_str(), nullptr);
}

void StagedFile::commit(bool durable) {
  if (durable) {
    const int file = open(temporary_.c_str(), O_RDONLY | O_CLOEXEC);
    const int error = file < 0 || fsync(file) != 0 ? errno : 0;
    close(file);
    if (error != 0) fail("write " + place_.string(), error);
  }
  if (std::rename(temporary_.c_str(), place_.c_str()) != 0) fail("write " + place_.string());
}

ScratchDirectory::ScratchDirectory() {
  std::string pattern = fs::temp_directory_path() / "keel-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) fail("create " + pattern);
  path_ = pattern;
}

ScratchDirectory::~ScratchDirectory() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

Apart::Apart(double patience) : patience_(patience) {
  void* const page = mmap(nullptr, kMessageBytes, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  if (page == MAP_FAILED) fail("share memory");
  message_ = {static_cast<char*>(page), [](char* bytes) { munmap(bytes, kMessageBytes); }};
}

Apart::Ending Apart::run(const std::function<int()>& work) {
  std::fflush(nullptr);
  const pid_t child = fork();
  if (child < 0) fail("start a process");
  if (child == 0) {
    prctl(PR_SET_PDEATHSIG, SIGKILL);
    tell("");
    const int status = [&]() noexcept { return work(); }();  // NOLINT(bugprone-exception-escape)
    std::fflush(nullptr);
    _exit(status);
  }
  int status = 0;
  if (waitpid(child, &status, 0) < 0) fail("wait for a process");
  if (WIFEXITED(status))
    return {WEXITSTATUS(status), "exited with status " + std::to_string(WEXITSTATUS(status))};
  if (WTERMSIG(status) == SIGALRM) return {-1, "hung, or ran out of time"};
  return {-1, std::string("crashed: ") + strsignal(WTERMSIG(status))};
}

void Apart::tell(const std::string& message) {
  message_.get()[message.copy(message_.get(), kMessageBytes - 1)] = '\0';
  const auto microseconds = static_cast<int64_t>(patience_ * 1e6);
  const itimerval timer{{}, {microseconds / 1'000'000, microseconds % 1'000'000}};
  setitimer(ITIMER_REAL, &timer, nullptr);
}

std::pair<std::shared_ptr<const char>, size_t> map_file(const std::string& path) {
  std::error_code error;
  const size_t size = fs::file_size(path, error);
  if (error) fail("open " + path, error.value());
  if (size == 0) throw std::runtime_error("cannot read " + path + ": it is empty");
  const int file = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  void* const bytes = file < 0 ? MAP_FAILED : mmap(nullptr, size, PROT_READ, MAP_PRIVATE, file, 0);
  const int reason = errno;
  close(file);
  if (bytes == MAP_FAILED) fail("open " + path, reason);
  return {{static_cast<const char*>(bytes), [bytes, size](const char*) { munmap(bytes, size); }}, size};
}

uintmax_t file_bytes(const std::string& path) {
  std::error_code unknown;
  return std::filesystem::file_size(path, unknown);
}

std::string host_name() {
  std::array<char, 256> name{};
  gethostname(name.data(), name.size() - 1);
  return name.data();
}

size_t peak_memory_bytes() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return static_cast<size_t>(usage.ru_maxrss) * 1024;
}

size_t heap_bytes() {
  const struct mallinfo2 heap = mallinfo2();
  return heap.uordblks + heap.hblkhd;
}

bool output_is_terminal() { return isatty(STDOUT_FILENO) != 0; }

fs::path this_program() { return fs::read_symlink("/proc/self/exe"); }

fs::path module_path(const std::string& name) {
  return (this_program().parent_path() / KEEL_MODULES_FROM_PROGRAM / name).lexically_normal();
}

const void* load_symbol(const fs::path& module, const char* symbol) {
  void* library = dlopen(module.c_str(), RTLD_NOW | RTLD_GLOBAL);
  const void* address = library != nullptr ? dlsym(library, symbol) : nullptr;
  if (address == nullptr) throw std::runtime_error(dlerror());
  return address;
}

int run_program(const std::vector<std::string>& words, const std::string& output) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (const std::string& word : words) arguments.push_back(const_cast<char*>(word.c_str()));
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addopen(&actions, STDOUT_FILENO, output.c_str(), O_WRONLY | O_CREAT | O_TRUNC,
                                   0666);
  posix_spawn_file_actions_adddup2(&actions, STDOUT_FILENO, STDERR_FILENO);
  pid_t child = 0;
  const int error = posix_spawnp(&child, arguments[0], &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  if (error != 0) fail("run " + words[0], error);
  int status = 0;
  if (waitpid(child, &status, 0) < 0) fail("wait for " + words[0]);
  return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}

}  // namespace tools

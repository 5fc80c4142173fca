// What the C functions share: the handles, argument checks, and the boundary that no exception crosses.
#pragma once

#include "core/solver.hpp"
#include "core/text.hpp"

#include <keel/keel.h>

#include <algorithm>
#include <cstring>

struct keel_context {
  std::shared_ptr<keel::Context> context;
};

struct keel_solver {
  keel::Solver solver;
  bool fortran_order = false;
  /// What `keel_solver_get_text` has handed out.
  mutable std::set<std::string> texts{};
  std::optional<keel::Report> report{};
};

namespace keel {

template <class Body>
keel_status guarded(Body body) noexcept {
  return status_of(set_last_error, body);
}

template <class T>
T& required(T* pointer, const char* argument) {
  if (pointer == nullptr) refuse(std::string("argument `") + argument + "` is NULL");
  return *pointer;
}

inline std::string required_text(const char* text, const char* argument) { return &required(text, argument); }

template <class T>
void require_index(int32_t index, const std::vector<T>& list) {
  if (index >= 0 && index < std::ssize(list)) return;
  refuse("index is " + std::to_string(index) + "; expected at least 0 and below " +
         std::to_string(list.size()));
}

/// The bytes that the caller's version of a struct and Keel's have in common.
template <class Struct>
size_t common_size(const Struct* theirs, const char* argument) {
  const size_t size = required(theirs, argument).struct_size;
  if (size < sizeof(size_t) || size > 4096) {
    refuse(std::string("`") + argument + "->struct_size` is " + std::to_string(size) +
           "; set it to sizeof the struct");
  }
  return smaller(size, sizeof(Struct));
}

template <class Struct>
void give_struct(Struct* theirs, Struct ours, const char* argument = "info") {
  const size_t size = common_size(theirs, argument);
  ours.struct_size = theirs->struct_size;
  std::memcpy(theirs, &ours, size);
}

inline void give_shape(View output, bool fortran_order, int32_t* ndim, int64_t* shape) {
  if (fortran_order) std::reverse(output.shape, output.shape + output.rank);
  int64_t* lengths = &required(shape, "shape");
  required(ndim, "ndim") = output.rank;
  std::copy_n(output.shape, output.rank, lengths);
}

/// An object whose context's turn this thread holds.
template <class T>
class InTurn {
 public:
  InTurn(T& object, const Context& context) : object_(object), turn_(*context.turn()) {}
  T* operator->() const { return &object_; }

 private:
  T& object_;
  std::lock_guard<std::recursive_mutex> turn_;
};

template <class Handle>
auto solver_of(Handle* solver) {
  auto& held = required(solver, "solver").solver;
  return InTurn(held, held.context());
}

inline InTurn<Context> context_of(const keel_context* context) {
  Context& held = *required(context, "context").context;
  return {held, held};
}

}  // namespace keel

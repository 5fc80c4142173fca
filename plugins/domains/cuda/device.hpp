// What the kernels' launches need to know of their GPU.
#pragma once

#include <keel/for_each.hpp>

namespace domains {

inline int attribute_of(const keel::Part& part, cudaDeviceAttr attribute) {
  int value = 0;
  keel::check_cuda(cudaDeviceGetAttribute(&value, attribute, part.device().id), "describe a device");
  return value;
}

}  // namespace domains

// A Jacobi sweep as cuSPARSE's product, and one kernel for the update and the norm.
#pragma once

#include <keel/buffer.hpp>
#include <keel/for_each.hpp>

#include <cusparse.h>
#include <cub/block/block_reduce.cuh>

#include <memory>

namespace {

constexpr int kThreads = 256;

__global__ void update_kernel(int rows, const double* b, const double* product, const double* gains,
                              double* x, double* squares) {
  using Reduce = CUB_NS_QUALIFIER::BlockReduce<double, kThreads>;
  __shared__ Reduce::TempStorage storage;
  double sum = 0;
  for (int row = blockIdx.x * kThreads + threadIdx.x; row < rows; row += gridDim.x * kThreads) {
    const double residual = b[row] - product[row];
    x[row] += gains[row] * residual;
    sum += residual * residual;
  }
  sum = Reduce(storage).Sum(sum);
  if (threadIdx.x == 0) atomicAdd(squares, sum);
}

class CusparseSweep {
 public:
  CusparseSweep(const keel::Part& part, const std::vector<int>& starts, const std::vector<int>& columns,
                const std::vector<double>& values, const std::vector<double>& b,
                const std::vector<double>& gains)
      : part_(part),
        starts_(part, starts),
        columns_(part, columns),
        values_(part, values),
        b_(part, b),
        gains_(part, gains),
        x_(part, std::vector<double>(b.size())),
        product_(part, b),
        squares_(part, 1) {
    check(cusparseCreate(&handle_));
    check(cusparseSetStream(handle_, keel::cuda_stream(part)));
    check(cusparseCreateCsr(&matrix_, b_.size(), b_.size(), values_.size(), starts_.data(), columns_.data(),
                            values_.data(), CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_BASE_ZERO,
                            CUDA_R_64F));
    check(cusparseCreateDnVec(&from_, x_.size(), x_.data(), CUDA_R_64F));
    check(cusparseCreateDnVec(&to_, product_.size(), product_.data(), CUDA_R_64F));
    size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    scratch_ = keel::Buffer<char>(part, bytes);
#if CUSPARSE_VERSION >= 12300
    call(cusparseSpMV_preprocess, scratch_.data());
#endif
  }

  ~CusparseSweep() {
    cusparseDestroyDnVec(to_);
    cusparseDestroyDnVec(from_);
    cusparseDestroySpMat(matrix_);
    cusparseDestroy(handle_);
  }

  /// Gives the norm of the last residual.
  double run(keel::Index sweeps) const {
    const cudaStream_t stream = keel::cuda_stream(part_);
    const keel::Index blocks =
        keel::smaller<keel::Index>(2048, keel::divide_up<keel::Index>(b_.size(), kThreads));
    for (; sweeps > 0; --sweeps) {
      keel::check_cuda(cudaMemsetAsync(squares_.data(), 0, sizeof(double), stream), "clear a sum");
      call(cusparseSpMV, scratch_.data());
      update_kernel<<<blocks, kThreads, 0, stream>>>(b_.size(), b_.data(), product_.data(), gains_.data(),
                                                     x_.data(), squares_.data());
    }
    return std::sqrt(squares_.at(0));
  }

 private:
  static void check(cusparseStatus_t status) {
    if (status != CUSPARSE_STATUS_SUCCESS)
      throw keel::Error(KEEL_ERROR_SOLVER, cusparseGetErrorString(status));
  }

  template <class Function, class Last>
  void call(Function function, Last last) const {
    const double one = 1;
    const double zero = 0;
    check(function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, from_, &zero, to_, CUDA_R_64F,
                   CUSPARSE_SPMV_ALG_DEFAULT, last));
  }

  keel::Part part_;
  keel::Buffer<int> starts_;
  keel::Buffer<int> columns_;
  keel::Buffer<double> values_;
  keel::Buffer<double> b_;
  keel::Buffer<double> gains_;
  keel::Buffer<double> x_;
  keel::Buffer<double> product_;
  keel::Buffer<double> squares_;
  keel::Buffer<char> scratch_;
  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t from_ = nullptr;
  cusparseDnVecDescr_t to_ = nullptr;
};

}  // namespace

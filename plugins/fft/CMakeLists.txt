keel_add_plugin(fft KERNELS solver.cpp FFT)

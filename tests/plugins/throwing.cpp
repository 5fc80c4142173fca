// What faulty.c cannot do in C.
#include <stdexcept>

extern "C" void throw_exception(const char* message) { throw std::runtime_error(message); }

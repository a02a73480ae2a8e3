// The part of WGSL's library that the kernels use, and their elementary functions.

#define FUNCTION __device__ __forceinline__

// Lets a kernel index its arguments where they lie, with no copy for each worker.
#if __CUDA_ARCH__ >= 700
#define IN_PLACE __grid_constant__
#else
#define IN_PLACE
#endif

namespace wgsl {

using f32 = float;
using i32 = int;
using u32 = unsigned;

template <class T, int N> struct array {
    T items[N];
    FUNCTION T &operator[](i32 index) { return items[index]; }
    FUNCTION const T &operator[](i32 index) const { return items[index]; }
};

// Wraps on overflow, as in WGSL.
struct vec4i {
    i32 x, y, z, w;
    FUNCTION vec4i operator+(vec4i b) const {
        return {i32(u32(x) + b.x), i32(u32(y) + b.y), i32(u32(z) + b.z), i32(u32(w) + b.w)};
    }
    FUNCTION vec4i operator*(u32 b) const { return {i32(x * b), i32(y * b), i32(z * b), i32(w * b)}; }
};

template <class To, class From> FUNCTION To bitcast(From from) {
    To to;
    memcpy(&to, &from, sizeof to);
    return to;
}

template <class T> FUNCTION T select(T otherwise, T chosen, bool condition) { return condition ? chosen : otherwise; }
FUNCTION i32 min(i32 a, i32 b) { return a < b ? a : b; }
FUNCTION f32 abs(f32 x) { return fabsf(x); }
FUNCTION u32 countLeadingZeros(u32 x) { return __clz(x); }
FUNCTION void workgroupBarrier() { __syncthreads(); }

FUNCTION f32 square_root(f32 x) { return sqrtf(x); }
FUNCTION f32 exponential(f32 x) { return expf(x); }
FUNCTION f32 logarithm(f32 x) { return logf(x); }
FUNCTION f32 log_one_plus(f32 x) { return log1pf(x); }
FUNCTION f32 sine(f32 x) { return sinf(x); }
FUNCTION f32 cosine(f32 x) { return cosf(x); }
FUNCTION f32 hyperbolic_tangent(f32 x) { return tanhf(x); }
FUNCTION f32 error_complement(f32 x) { return erfcf(x); }
FUNCTION f32 general_power(f32 base, f32 exponent) { return powf(base, exponent); }

} // namespace wgsl

/* One vendor's instructions, each with a plain way beside it or in its caller. A work-group of THREADS holds teams
 * of LANES neighbouring work-items. */
#include "common/scalar.cl"

#if NVIDIA >= 8 && THREADS % 32 == 0
#define WARP_REDUCES 1
#else
#define WARP_REDUCES 0
#endif

/* Asks for the cache line of an element. PoCL ignores OpenCL's own call. */
#if defined(__x86_64__) || defined(__aarch64__)
#define PREFETCH(pointer) __builtin_prefetch((const void *)(size_t)(pointer))
#else
#define PREFETCH(pointer) prefetch(pointer, 1)
#endif

/* The least over 32 neighbouring work-items, if WARP_REDUCES. */
INLINE int warp_least(int own)
{
#if WARP_REDUCES
    asm volatile("redux.sync.min.s32 %0, %0, 0xffffffff;" : "+r"(own));
#endif
    return own;
}

/* Likewise the sum. */
INLINE int warp_add(int own)
{
#if WARP_REDUCES
    asm volatile("redux.sync.add.s32 %0, %0, 0xffffffff;" : "+r"(own));
#endif
    return own;
}

/* Whether team_read is there. It costs no more than a read of local memory, and spares the write and the barrier. */
#if NVIDIA >= 7 && THREADS % 32 == 0 && LANES <= 32
#define TEAM_READS 1

/* What work-item `lane` of this team gives. */
INLINE scalar team_read(scalar own, int lane)
{
    union {
        scalar value;
        int word[sizeof(scalar) / 4];
    } bits = {own};

    UNROLLED (k, 0, sizeof(scalar) / 4)
        asm volatile("shfl.sync.idx.b32 %0, %0, %1, %2, 0xffffffff;"
                     : "+r"(bits.word[k])
                     : "r"(lane), "n"((32 - LANES) << 8 | 31));
    return bits.value;
}
#else
#define TEAM_READS 0
#endif

/* Picking the value whose column is wanted: starting from zero, pick() gives PICKED times the one whose key is equal.
 *
 * On NVIDIA's devices, comparing and then choosing a double takes three turns of the unit that they have least of.
 * Comparing floats takes one, and its 1.0f, as the high word of a double, is a factor of 2^-7. */
#if NVIDIA && !COMPLEX && !SINGLE
#define PICKED 0x1p-7

/* The bits of a float that is neither zero nor NaN. */
INLINE int key_of(int column)
{
    return as_int((uint)column + 1 + (column & 0x40000000));
}

INLINE scalar pick(scalar picked, int wanted, int key, scalar value)
{
    float equal;

    asm("set.eq.f32.f32 %0, %1, %2;" : "=f"(equal) : "f"(as_float(wanted)), "f"(as_float(key)));
    return picked + value * as_double((int2)(0, as_int(equal)));
}
#else
#define PICKED 1

INLINE int key_of(int column)
{
    return column;
}

INLINE scalar pick(scalar picked, int wanted, int key, scalar value)
{
    return wanted == key ? value : picked;
}
#endif

/* 1 / x to within a rounding, unless either is subnormal. Each pivot of a team waits for the inverse of the last, and
 * NVIDIA's division takes twice as long as its estimate and one cubic step. */
INLINE real quick_inverse(real x)
{
#if NVIDIA && !SINGLE
    real guess;

    asm("rcp.approx.ftz.f64 %0, %1;" : "=d"(guess) : "d"(x));
    real defect = fma(-x, guess, 1.0);

    return fma(guess, fma(defect, defect, defect), guess);
#else
    return 1 / x;
#endif
}

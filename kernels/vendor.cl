/* One vendor's instructions for teams, each with a plain way beside it or in its caller. A work-group of THREADS holds
 * teams of LANES neighbouring work-items. */
#include "scalar.cl"

#if NVIDIA >= 8 && THREADS % 32 == 0
#define WARP_REDUCES 1
#else
#define WARP_REDUCES 0
#endif

/* The least over 32 neighbouring work-items, if WARP_REDUCES. */
INLINE int warp_least(int own)
{
#if WARP_REDUCES
    asm volatile("redux.sync.min.s32 %0, %0, 0xffffffff;" : "+r"(own));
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

/* a b + sum if i == j, else sum. NVIDIA's compiler would compute both and choose, at three times the cost. */
INLINE scalar multiply_add_if_equal(int i, int j, scalar a, scalar b, scalar sum)
{
#if NVIDIA && !COMPLEX && !SINGLE
    asm("{ .reg .pred p; setp.eq.s32 p, %1, %2; @p fma.rn.f64 %0, %3, %4, %0; }"
        : "+d"(sum)
        : "r"(i), "r"(j), "d"(a), "d"(b));
    return sum;
#else
    return i == j ? multiply_add(a, b, sum) : sum;
#endif
}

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

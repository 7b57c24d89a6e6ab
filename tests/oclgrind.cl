/* scripts/oclgrind.sh puts this before every kernel.
 *
 * A compiler builds the vector (x, y) by inserting x and y into an undefined one. Where the result is stored, Oclgrind
 * turns those insertions into three stores: of the undefined vector, of x and of y. It then reports the first. The
 * result of a call is stored whole, so the functions of kernels/common/scalar.cl that build a complex number stay
 * calls. The check still follows each value through them.
 */
#if COMPLEX
#if SINGLE
typedef float2 prelude_scalar;
typedef float prelude_real;
#else
typedef double2 prelude_scalar;
typedef double prelude_real;
#endif

static __attribute__((noinline)) prelude_scalar from_real(prelude_real), conjugate(prelude_scalar),
    multiply(prelude_scalar, prelude_scalar), multiply_add(prelude_scalar, prelude_scalar, prelude_scalar);
#endif

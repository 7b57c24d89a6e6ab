/* A level's matrix after the Galerkin product.
 *
 * Computes  its mended diagonal, the copy that the cycle reads, and a vector to start the search for eigenvalues
 * Mapping   a work-item a row; for the copy, a work-item a run of entries
 * Twin      src/reference/galerkin.c
 */
#include "common/mixed.cl"
#include "multilevel/roles.cl"

/* Rounding leaves about this much of the terms of a sum that should cancel. In double precision that is the square of
 * the rounding of P, which is stored in single. */
#define NOISE BY_PRECISION(5e-14, 4e-7)

/* Smoothers are built in single precision only well within its range. */
#define SINGLE_RANGE 0x1p110f

/* A row's noise is how small its diagonal can be without being zero. */
KERNEL measure_noise(int rows, MATRIX(a), global real *restrict noise)
{
    size_t i = get_global_id(0);

    if (i < rows)
        noise[i] = NOISE * magnitude(entry_of(PASS(a), i, i));
}

/* A coarse unknown that stands for a null vector, or for no vector, has a row of noise. It is tied to the ground. */
KERNEL mend_diagonal(int rows, real sign, MATRIX(r), int r_is_single, global const real *restrict finer_noise,
                     PATTERN(a), global scalar *a_value, global real *restrict noise)
{
    size_t i = get_global_id(0);
    real sum = 0, largest = 0, typical = 0;

    if (i >= rows)
        return;
    EACH_IN_ROW (p, r_start, i, 0, 1) {
        real size = size_of(load_mixed(r_value, r_is_single, p)), finer = finer_noise[r_column[p]];

        sum += size * finer;
        largest = fmax(largest, size);
        typical = fmax(typical, size > 0 ? finer : 0);
    }
    int diagonal = find_entry(PASS_PATTERN(a), i, i);

    noise[i] = sum * largest;
    if (diagonal >= 0 && magnitude(a_value[diagonal]) <= sum * largest)
        a_value[diagonal] = from_real(sign * (typical > 0 ? typical / NOISE : 1));
}

/* With `symmetrises`, stores the Hermitian part, and zero for an entry with no mirror image. Sets *is_lost if single
 * precision does not suit the values. */
KERNEL store_values(int rows, int entries, int run, int symmetrises, MATRIX(a), int is_single, global scalar *stored,
                    global int *is_lost)
{
    long first = get_global_id(0) * run, last = min(first + run, (long)entries);

    if (first >= last)
        return;
    int i = lower_bound(a_start, 0, rows, first + 1) - 1;

    for (int p = first; p < last; p++) {
        scalar value = a_value[p];

        while (a_start[i + 1] <= p)
            i++;
        if (symmetrises) {
            int mirror = find_entry(PASS_PATTERN(a), a_column[p], i);

            value = mirror < 0 ? ZERO : value / 2 + conjugate(a_value[mirror]) / 2;
        }
        real size = largest_part(value);

        if (size > SINGLE_RANGE || (a_column[p] == i && size > 0 && size < 1 / SINGLE_RANGE))
            *is_lost = 1;
        store_mixed(stored, is_single, p, value);
    }
}

/* With `by_energy`, every row has about the same share of x^H A x. */
KERNEL draw_vector(int rows, int by_energy, MATRIX(a), int is_single, global scalar *restrict x)
{
    size_t i = get_global_id(0);

    if (i >= rows)
        return;
    int diagonal = by_energy ? find_entry(PASS_PATTERN(a), i, i) : -1;
    real size = diagonal < 0 ? !by_energy : magnitude(load_mixed(a_value, is_single, diagonal));

    x[i] = from_real(size > 0 ? ((real)scramble(i) / (1 << 30) - 1) / sqrt(size) : 0);
}

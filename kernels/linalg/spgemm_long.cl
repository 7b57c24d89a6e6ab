/* Rows of C = A B in global memory, a work-group each.
 *
 * The work-group takes GROUP entries of A at once, and shares their products evenly. Columns are marked in a bitmap.
 * Products that meet in one entry of C are added by the first of their work-items, in order.
 */
#include "linalg/factors.cl"

enum { WORDS = (GROUP + 31) / 32 };

/* The products of up to GROUP entries of A. */
struct products {
    long through[GROUP]; /* how many, up to and including each entry's */
    int b_last[GROUP];
};

/* The sum over the work-items up to and including this one. It stays in `through`. */
INLINE long sum_through(long own, local long *through)
{
    int item = get_local_id(0);

    barrier(CLK_LOCAL_MEM_FENCE);
    for (int distance = 1; distance < GROUP; distance *= 2) {
        through[item] = own;
        barrier(CLK_LOCAL_MEM_FENCE);
        own += item >= distance ? through[item - distance] : 0;
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    through[item] = own;
    barrier(CLK_LOCAL_MEM_FENCE);
    return own;
}

/* Returns how many there are, for the entries from `first`. */
INLINE long list_products(PATTERN(a), global const int *restrict b_start, uint first, uint last,
                          local struct products *products)
{
    uint p = first + get_local_id(0);
    int begin = p < last ? b_start[a_column[p]] : 0, end = p < last ? b_start[a_column[p] + 1] : 0;

    sum_through(end - begin, products->through);
    products->b_last[get_local_id(0)] = end;
    barrier(CLK_LOCAL_MEM_FENCE);
    return products->through[GROUP - 1];
}

/* Of product `number`: which of those entries of A in x, and the position in B in y. */
INLINE int2 locate(local const struct products *products, long number)
{
    int entry = 0;

    for (int stride = GROUP / 2; stride > 0; stride /= 2)
        entry += products->through[entry + stride - 1] <= number ? stride : 0;
    return (int2)(entry, products->b_last[entry] - (int)(products->through[entry] - number));
}

KERNEL find_columns(int rows, global const int *restrict list, int words, FACTORS, global uint *bitmaps)
{
    local struct products products;
    global uint *bitmap = bitmaps + get_group_id(0) * words;
    int item = get_local_id(0), share = (words + GROUP - 1) / GROUP;
    int low = min(item * share, words), high = min(low + share, words);

    for (long k = get_group_id(0); k < rows; k += get_num_groups(0)) {
        int i = listed_row(list, k), own = 0;

        for (int word = item; word < words; word += GROUP)
            bitmap[word] = 0;
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (uint first = a_start[i], last = a_start[i + 1]; first < last; first += GROUP) {
            long count = list_products(PASS_PATTERN(a), b_start, first, last, &products);

            for (long number = item; number < count; number += GROUP) {
                int j = b_column[locate(&products, number).y];

                atomic_or(bitmap + j / 32, 1U << j % 32);
            }
        }
        barrier(CLK_GLOBAL_MEM_FENCE);
        for (int word = low; word < high; word++)
            own += popcount(bitmap[word]);
        int through = sum_through(own, products.through);

        if (c_column)
            for (int word = low, place = c_start[i] + through - own; word < high; word++)
                for (uint bits = bitmap[word]; bits; bits &= bits - 1)
                    c_column[place++] = word * 32 + lowest_bit(bits);
        else if (item == GROUP - 1)
            c_start[i] = through;
        barrier(CLK_GLOBAL_MEM_FENCE);
    }
}

/* A product for each work-item. A slot has the bits of those whose place in C leaves that remainder. */
struct terms {
    scalar value[GROUP];
    int place[GROUP];
    uint in_slot[WORDS][GROUP];
};

/* Enters this work-item in its slot, or takes it out again. */
INLINE void toggle(local struct terms *terms, int place)
{
    int item = get_local_id(0);

    atomic_xor(&terms->in_slot[item / 32][place & (GROUP - 1)], 1U << item % 32);
}

/* The first work-item that has a place adds all the terms for it. */
INLINE void add_terms(local const struct terms *terms, int place, global scalar *c_value)
{
    scalar sum = ZERO;

    for (int word = 0; word < WORDS; word++)
        for (uint bits = terms->in_slot[word][place & (GROUP - 1)]; bits; bits &= bits - 1) {
            int other = word * 32 + lowest_bit(bits);

            if (terms->place[other] != place)
                continue;
            if (other < get_local_id(0))
                return;
            sum += terms->value[other];
        }
    c_value[place] += sum;
}

KERNEL multiply_rows(int rows, global const int *restrict list, int words, FACTORS, global uint *bitmaps)
{
    local struct products products;
    local struct terms terms;
    int item = get_local_id(0);

    for (int word = 0; word < WORDS; word++)
        terms.in_slot[word][item] = 0;
    for (long k = get_group_id(0); k < rows; k += get_num_groups(0)) {
        int i = listed_row(list, k);

        EACH_IN_ROW (p, c_start, i, item, GROUP)
            c_value[p] = ZERO;
        for (uint first = a_start[i], last = a_start[i + 1]; first < last; first += GROUP) {
            long count = list_products(PASS_PATTERN(a), b_start, first, last, &products);

            for (long done = 0; done < count; done += GROUP) {
                int place = -1;

                if (done + item < count) {
                    int2 at = locate(&products, done + item);

                    terms.value[item] = multiply(A_VALUE(first + at.x), B_VALUE(at.y));
                    terms.place[item] = place = lower_bound(c_column, c_start[i], c_start[i + 1], b_column[at.y]);
                    toggle(&terms, place);
                }
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                if (place >= 0)
                    add_terms(&terms, place, c_value);
                barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE);
                if (place >= 0)
                    toggle(&terms, place);
            }
        }
    }
}

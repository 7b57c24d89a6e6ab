/* Short and medium rows of M on a CPU, where the best team is one work-item with its own cache and vector unit.
 *
 * Computes  the common form of guard.cl
 * Mapping   a work-item takes ROWS rows in turn, with the arrays in local memory. Private ones would lie on the stack
 *           of a driver's thread, whose size nobody states
 * Limits    fewer than ORDER unknowns, a multiple of PANEL; for spai, A(J,:) within MOST_COLUMNS and MOST_ENTRIES
 * Twin      src/reference/
 */
#define EACH(k, from, to) for (int k = (from); k < (to); k++)
#define ALONG_ROW(c, to)                                                                                               \
    _Pragma("unroll 1") for (int c##_first = 0; c##_first < (to); c##_first += 4) UNROLLED (c, c##_first, c##_first + 4)
#define ARRAY_SPACE local
#include "inverse/fit/look_up.cl"
#include "inverse/fit/serial_sizes.cl"
#include "inverse/fit/sweep.cl"

enum { MOST_COLUMNS = METHOD == SPAI && !LOOKS_UP ? SERIAL_COLUMNS(ORDER) : 1, PANEL = SERIAL_PANEL };
enum { MOST_ENTRIES = PANEL * MOST_COLUMNS, SLOTS = 2 * MOST_COLUMNS };

/* The columns of A(J,:), numbered through a hash table. Between rows, `number` is -1 and `panel` is zero. */
struct columns {
    short number[SLOTS];
    int key[MOST_COLUMNS + 1];
    short slot[MOST_COLUMNS + 1];
    int count, zeroed;
    short of_entry[MOST_ENTRIES];
    scalar panel[MOST_COLUMNS + 1][PANEL]; /* a few rows of A, by column number */
};

INLINE int number_of(local struct columns *columns, int column)
{
    int slot = first_slot(column, SLOTS);

    while (columns->number[slot] >= 0 && columns->key[columns->number[slot]] != column)
        slot = (slot + 1) % SLOTS;
    if (columns->number[slot] < 0) {
        columns->key[columns->count] = column;
        columns->slot[columns->count] = slot;
        columns->number[slot] = columns->count++;
    }
    return columns->number[slot];
}

/* Column i - s gets the number s, and the entries of row r those from begin[r] on. False if they are too many. */
INLINE bool number_columns(FIT, struct unknowns row, global const int *j, int begin[ORDER],
                           local struct columns *columns)
{
    EACH (k, 0, columns->count)
        columns->number[columns->slot[k]] = -1;
    columns->count = begin[0] = 0;
    EACH (s, 0, row.size)
        number_of(columns, row.i - s);
    EACH (r, 0, row.n) {
        int first = a_start[j[r]], length = a_start[j[r] + 1] - first;

        if (length > MOST_ENTRIES - begin[r] || length > MOST_COLUMNS - columns->count)
            return false;
        EACH (q, 0, length)
            columns->of_entry[begin[r] + q] = number_of(columns, a_column[first + q]);
        begin[r + 1] = begin[r] + length;
    }
    for (; columns->zeroed < columns->count; columns->zeroed++)
        UNROLLED (c, 0, PANEL)
            columns->panel[columns->zeroed][c] = ZERO;
    return true;
}

/* PANEL rows at a time are made dense. Every row below then meets them with one vector operation an entry. */
INLINE void gather_gram(FIT, struct unknowns row, global const int *j, const real w[ORDER], const int begin[ORDER],
                        local struct columns *columns, local scalar h[ORDER][ORDER])
{
    for (int first = 0, n = row.n; first < n; first += PANEL) {
        int last = min(first + PANEL, n);

        EACH (r, first, last)
            EACH (q, begin[r], begin[r + 1])
                columns->panel[columns->of_entry[q]][r - first] =
                    conjugate(a_value[a_start[j[r]] + (q - begin[r])]) * w[r];
        EACH (r, first, n) {
            global const scalar *value = a_value + a_start[j[r]];
            scalar sum[PANEL];

            UNROLLED (c, 0, PANEL)
                sum[c] = ZERO;
            EACH (q, begin[r], begin[r + 1]) {
                scalar entry = value[q - begin[r]] * w[r];

                UNROLLED (c, 0, PANEL)
                    sum[c] = multiply_add(entry, columns->panel[columns->of_entry[q]][c], sum[c]);
            }
            UNROLLED (c, 0, PANEL)
                h[r][first + c] = sum[c];
        }
        EACH (s, 0, row.size)
            UNROLLED (c, 0, PANEL)
                h[row.last - s][first + c] = columns->panel[s][c];
        EACH (r, first, last)
            EACH (q, begin[r], begin[r + 1])
                columns->panel[columns->of_entry[q]][r - first] = ZERO;
    }
}

INLINE void gather_square(FIT, struct unknowns row, global const int *j, const real w[ORDER],
                          local scalar h[ORDER][ORDER])
{
    int entries = row.n + (METHOD == FSAI);

    EACH (r, 0, entries) {
        for (int p = a_start[j[r]], end = end_of_row(PASS_FIT, j[r]), c = 0; p < end && c < entries;) {
            int column = a_column[p], wanted = j[c];

            if (column == wanted)
                h[r][c] = METHOD == FSAI ? a_value[p] * (sign * w[r]) * w[c] : a_value[p] * w[r];
            p += column <= wanted;
            c += column >= wanted;
        }
        EACH (s, 0, (METHOD == ISAI ? row.size : 0))
            h[row.last - s][r] = from_real(j[r] == row.i - s);
    }
}

INLINE void gather_by_looking_up(FIT, struct unknowns row, global const int *j, local scalar h[ORDER][ORDER])
{
    EACH (r, 0, row.n + 1)
        EACH (c, 0, min(HERMITIAN ? r + 1 : ORDER, row.n + (METHOD == FSAI)))
            h[r][c] = look_up_entry(PASS_FIT, row.i, r == row.n, r < row.n ? j[r] : row.i, j[c]);
}

KERNEL_OF(1) fit(FIT)
{
    local struct columns columns;
    local scalar h[ORDER][ORDER];
    int begin[ORDER];
    real w[ORDER];

    columns.count = columns.zeroed = 0;
    EACH (slot, 0, (METHOD == SPAI && !LOOKS_UP ? SLOTS : 0))
        columns.number[slot] = -1;
    for (long slot = get_global_id(0) * ROWS, end = min(slot + ROWS, (long)count); slot < end; slot++) {
        int i = row_in_slot(PASS_FIT, slot), entries = m_start[i + 1] - m_start[i], n = entries - (METHOD == FSAI);
        int size = rows_with(PASS_FIT, i);
        struct unknowns row = {i, size, n, n, METHOD == FSAI ? n : n + size - 1};
        global const int *j = m_column + m_start[i];

        EACH (r, 0, row.last + 1) {
            w[r] = r < entries ? weight[j[r]] : 0;
            ALONG_ROW(c, (HERMITIAN ? r + 1 : row.last + 1))
            h[r][c] = ZERO;
        }
        if (LOOKS_UP) {
            gather_by_looking_up(PASS_FIT, row, j, h);
        } else if (METHOD != SPAI) {
            gather_square(PASS_FIT, row, j, w, h);
        } else if (number_columns(PASS_FIT, row, j, begin, &columns)) {
            gather_gram(PASS_FIT, row, j, w, begin, &columns, h);
        } else {
            reject(PASS_FIT, i, size);
            continue;
        }
        solve(PASS_FIT, row, h, w);
    }
}

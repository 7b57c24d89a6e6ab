/* How much a growing row can hold. This file is valid C too. */
#ifndef CLSPAI_ROW_STORAGE
#define CLSPAI_ROW_STORAGE

struct row_storage {
    int entries;    /* of the row of M */
    int cached;     /* entries of A, over all of its rows in J */
    int columns;    /* of those entries */
    int candidates; /* 0 for fsai, where they are the columns */
};

/* Each work-item may insert one key into a table that is full, and a search must still end at an empty slot. Columns
 * are mostly searched for in vain, so their table has more to spare. */
enum { MOST_LANES = 128, MOST_FSAI_LANES = 64 };

#define SPARE_SLOTS(is_spai) ((is_spai) ? MOST_LANES + 1U : MOST_FSAI_LANES + 1U)
#define COLUMN_SLOTS(columns, is_spai)                                                                                 \
    ((columns) + ((columns) > SPARE_SLOTS(is_spai) ? (columns) : SPARE_SLOTS(is_spai)))
#define CANDIDATE_SLOTS(candidates) ((candidates) ? (candidates) + (candidates) / 4 + MOST_LANES + 1 : 0)

/* Of one bit an entry. */
#define WORDS_FOR(entries) (((entries) + 31) / 32)

#endif

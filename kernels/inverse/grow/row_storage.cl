/* How much a growing row can hold. This file is valid C too. */
#ifndef CLSPAI_ROW_STORAGE
#define CLSPAI_ROW_STORAGE

struct row_storage {
    int entries;         /* of the row of M */
    int cached;          /* entries of A, over all of its rows in J */
    int column_slots;    /* of the hash table of their columns; a power of two */
    int candidate_slots; /* likewise for the candidates; 0 for fsai, where they are the columns */
};

/* A table is full at three quarters. The rest must have a slot for each work-item that is inserting by then. */
#define KEYS_IN(slots) ((slots) / 4 * 3)
#define CANDIDATES_IN(column_slots, candidate_slots) KEYS_IN((candidate_slots) ? (candidate_slots) : (column_slots))

/* The bytes that carve() in store.cl hands out, rounded up to a multiple of 16. */
#define STORAGE_BYTES(entries, cached, column_slots, candidate_slots, scalar_size, real_size, slot_size)               \
    (((scalar_size) * ((entries) * ((entries) + 11) / 2 + (cached) + (column_slots)) +                                 \
      ((real_size) + 4) * CANDIDATES_IN(column_slots, candidate_slots) +                                               \
      4 * (3 * (entries) + 1 + (column_slots) + (candidate_slots)) +                                                   \
      (slot_size) * ((cached) + KEYS_IN(column_slots)) + 15) /                                                         \
     16 * 16)

#endif

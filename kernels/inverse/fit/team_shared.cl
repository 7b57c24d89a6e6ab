/* A team's local memory. */
#define MEMBER_LANES (SIDE * SIDE)
#include "inverse/fit/members.cl"
#include "inverse/fit/tiles.cl"

enum {
    STRIP_ROWS = METHOD == SPAI && !LOOKS_UP                            ? 1
                 : SHARES && METHOD == FSAI && SIDE < LARGEST_SUPERNODE ? LARGEST_SUPERNODE - 1
                                                                        : SIDE
};

struct shared {
    vector_pair vectors[2];
    union {
        scalar strip[STRIP_ROWS][STRIP];
        real evidence[3][LANES];
    } reused;
    struct members members;
};

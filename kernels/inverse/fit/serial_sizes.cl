/* The sizes of the arrays of serial.cl, for the kernel and for the host, which chooses its order. */

/* How many columns A(J,:) may have, for spai: a power of two. It may have PANEL entries for each. */
#define SERIAL_COLUMNS(order)                                                                                          \
    ((order) > 128 ? 2048 : (order) > 64 ? 1024 : (order) > 32 ? 512 : (order) > 16 ? 256 : 64)
#define SERIAL_PANEL 8

/* The local memory of one work-item, rounded up. */
#define SERIAL_BYTES(order, numbers_columns, scalar_size)                                                              \
    ((order) * (order) * (scalar_size) + 1024 +                                                                        \
     ((numbers_columns) ? SERIAL_COLUMNS(order) * (SERIAL_PANEL * ((scalar_size) + 2) + 10) : 0))

/* The picture of a matrix. A pixel stands for a block of it, and shows the largest magnitude there. */
#pragma once

#include "../command.h"
#include "canvas.h"

/* At most `side` pixels each way. Blocks with no entry are transparent. Release the pixels with g_free. */
struct image spy_create(struct run *run, const clspai_matrix *matrix, int side);

enum { SPY_KEY_WIDTH = 336, SPY_KEY_HEIGHT = 20 };

/* What the colours mean. */
void spy_draw_key(struct canvas *canvas, struct point corner);

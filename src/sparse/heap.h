/* A binary heap of nodes by distance, for shortest paths. */
#pragma once

#include "base/status.h"

struct heap {
    struct heap_item {
        double distance;
        int32_t node;
    } * items;      /* from 1; the nearest is first */
    int32_t *place; /* of each node among the items; 0 if it is not there */
    int64_t size;
};

/* For nodes below `nodes`. Free it on failure too. */
clspai_status heap_create(struct log *log, int32_t nodes, struct heap *heap);
void heap_free(struct heap *heap);

/* Adds a node, or lowers its distance. */
void heap_push(struct heap *heap, int32_t node, double distance);
int32_t heap_pop(struct heap *heap);
void heap_clear(struct heap *heap);

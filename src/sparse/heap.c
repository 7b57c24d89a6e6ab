#include "sparse/heap.h"

#include "base/memory.h"

clspai_status heap_create(struct log *log, int32_t nodes, struct heap *heap)
{
    clspai_status status;

    *heap = (struct heap){0};
    TRY(allocate(log, &heap->items, (size_t)nodes + 1));
    TRY(allocate(log, &heap->place, nodes));
done:
    return status;
}

void heap_free(struct heap *heap)
{
    free(heap->items);
    free(heap->place);
    *heap = (struct heap){0};
}

static void put(struct heap *heap, int64_t place, struct heap_item item)
{
    heap->items[place] = item;
    heap->place[item.node] = (int32_t)place;
}

void heap_push(struct heap *heap, int32_t node, double distance)
{
    int64_t place = heap->place[node] ? heap->place[node] : ++heap->size;

    for (; place > 1 && distance < heap->items[place / 2].distance; place /= 2)
        put(heap, place, heap->items[place / 2]);
    put(heap, place, (struct heap_item){distance, node});
}

int32_t heap_pop(struct heap *heap)
{
    int32_t nearest = heap->items[1].node;
    struct heap_item last = heap->items[heap->size--];
    int64_t place = 1;

    for (int64_t child = 2; child <= heap->size; place = child, child *= 2) {
        child += child < heap->size && heap->items[child + 1].distance < heap->items[child].distance;
        if (last.distance <= heap->items[child].distance)
            break;
        put(heap, place, heap->items[child]);
    }
    put(heap, place, last);
    heap->place[nearest] = 0;
    return nearest;
}

void heap_clear(struct heap *heap)
{
    for (; heap->size > 0; heap->size--)
        heap->place[heap->items[heap->size].node] = 0;
}

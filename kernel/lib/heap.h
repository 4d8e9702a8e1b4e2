// An intrusive pairing heap: least key first, and equal keys in order of arrival.
// Adding takes constant time, and removing logarithmic time on average. Neither allocates.
#pragma once

#include "lib/base.h"

struct heap_node {
  int64 key;
  uint64 arrival;
  struct heap_node *child;   // the first
  struct heap_node *sibling; // the next
  struct heap_node **link;   // the pointer that leads here
};

struct heap {
  struct heap_node *least; // null when empty
  uint64 arrivals;
};

void heap_add(struct heap *heap, struct heap_node *node);
void heap_remove(struct heap *heap, struct heap_node *node);

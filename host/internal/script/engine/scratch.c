// Memory for values on their way to or from the host. Crossings nest, since a getter may call the host,
// so each frees only what was taken after its mark.

#include <stdio.h>

#include "engine.h"

typedef struct Block { struct Block *earlier; i64 data[]; } Block;

static Block *latest;

void *scratch(i64 size) {
	Block *block = size < INT32_MAX ? calloc(1, sizeof(Block) + size) : NULL;
	if (!block) {
		fputs("out of memory\n", stderr);
		abort();
	}
	block->earlier = latest;
	latest = block;
	return block->data;
}

void *scratch_mark(void) { return latest; }

void scratch_release(void *mark) {
	while (latest != mark) {
		Block *block = latest;
		latest = block->earlier;
		free(block);
	}
}

EXPORT("cabi_realloc") void *cabi_realloc(void *old, i32 old_size, i32 align, i32 size) {
	return memcpy(scratch(size), old, old_size < size ? old_size : size);
}

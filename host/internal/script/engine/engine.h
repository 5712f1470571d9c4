// The code that makes QuickJS a Kiln guest. It is single-threaded, and has one context.

#include <stdbool.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

#include "quickjs.h"

#define IMPORT(module, name) __attribute__((import_module(module), import_name(name)))
#define EXPORT(name) __attribute__((export_name(name)))
#define NATIVE(name) JSValue name(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv)

typedef uint32_t i32;
typedef uint64_t i64;
typedef float f32;
typedef double f64;

// A core value. The narrow ones lie in its low bytes, so the cases of a variant need no conversion.
typedef union { i64 i64; i32 i32; f32 f32; f64 f64; } Core;

// The most parameters that travel flat, and the address of the result.
#define MAX_FLAT 17

typedef enum {
	BOOLEAN, UNSIGNED, SIGNED, FLOAT, DURATION, INSTANT, // one core value
	STRING, BYTES, LIST, METADATA,                       // a Span
	RECORD, ENUM, OPTION, VARIANT,
} Kind;

typedef struct Type Type;

// A field, a case or a parameter. Its atom is made before the snapshot.
typedef struct { const char *name; Type *type; i32 offset; JSAtom atom; } Member;

// Tag is the size of the discriminant, and flat the number of core values.
struct Type { Kind kind; i32 size, tag, flat; Type *element; i32 count; Member *members; };

typedef struct { uint8_t *at; i32 length; } Span;

typedef struct {
	const char *interface, *name;
	Type *params, *result;
	bool params_in_memory, result_in_memory;
	void (*call)(Core *flat);
} Function;

// world_gen.c. The last has no name.
extern Function imports[];

// main.c
extern JSContext *ctx;
void serve(Function *f, Core *flat);
// Calls one of the functions that the SDK has put on `native`.
JSValue hook(const char *name, int argc, JSValueConst *argv);

// scratch.c: zeroed memory that lasts until the crossing that took it ends.
void *scratch(i64 size);
void *scratch_mark(void);
void scratch_release(void *mark);

// lift.c and lower.c. What returns false has thrown.
JSValue lift(Type *t, uint8_t *at);
bool lower(Type *t, JSValueConst value, uint8_t *at, const char *name);
bool lower_bytes(JSValueConst value, Span *span, const char *name);
JSAtom atom_of(Member *m);
void flatten(Type *t, uint8_t *at, Core *flat, bool back);
i64 load(uint8_t *at, i32 size);

// text.c
JSValue new_bytes(const uint8_t *at, size_t length);
bool lower_text(JSValueConst value, Span *span);
NATIVE(native_encode);
NATIVE(native_decode);

// digest.c and locate.c
NATIVE(native_digest);
NATIVE(native_locate);

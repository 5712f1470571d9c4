// The engine's life: starting QuickJS, calls in both directions, and the object `native`, which
// sdk/js/kiln/native.ts declares.

#include <malloc.h>
#include <stdio.h>
#include <time.h>
#include <unistd.h>

#include "engine.h"

// Of the 1 MiB that build.sh links, the rest is for the C code below the last check.
#define STACK_LIMIT (896 << 10)
// Free heap in the snapshot, so that an ordinary call does not grow the memory.
#define HEADROOM (2 << 20)
// A collection of cycles writes to every object, so an ordinary call must not start one.
#define COLLECT_AFTER (4 << 20)

JSContext *ctx;
static JSRuntime *runtime;
static JSValue native;
static Span bundle;
// The state of Math.random. Zero, as at the start of every call, means that it needs a seed.
static i64 generator;

static _Noreturn void die(void) {
	JSValue thrown = JS_GetException(ctx);
	const char *message = JS_ToCString(ctx, thrown), *stack = JS_ToCString(ctx, JS_GetPropertyStr(ctx, thrown, "stack"));
	fprintf(stderr, "%s\n%s", message ? message : "out of memory", stack ? stack : "");
	abort();
}

static JSValue must(JSValue value) {
	if (JS_IsException(value)) die();
	return value;
}

JSValue hook(const char *name, int argc, JSValueConst *argv) {
	JSValue function = JS_GetPropertyStr(ctx, native, name), result = JS_Call(ctx, function, native, argc, argv);
	JS_FreeValue(ctx, function);
	return result;
}

static JSValue cross(Function *f, int argc, JSValueConst *argv) {
	uint8_t *params = scratch(f->params->size), *result = scratch(f->result->size);
	for (int i = 0; i < f->params->count && i < argc; i++) {
		Member *m = &f->params->members[i];
		if (!lower(m->type, argv[i], params + m->offset, m->name)) return JS_EXCEPTION;
	}
	Core flat[MAX_FLAT] = {0};
	if (f->params_in_memory) flat[0].i32 = (i32)params;
	else flatten(f->params, params, flat, false);
	flat[f->params_in_memory ? 1 : f->params->flat].i32 = (i32)result;
	f->call(flat);

	// Every import returns result<…, error>, which never fits in one core value.
	Member *m = &f->result->members[*result];
	JSValue value = m->type ? lift(m->type, result + m->offset) : JS_UNDEFINED;
	if (*result == 0 || JS_IsException(value)) return value;
	JSValue error = hook("error", 1, &value);
	JS_FreeValue(ctx, value);
	return JS_IsException(error) ? error : JS_Throw(ctx, error);
}

static JSValue call_import(JSContext *ctx, JSValueConst self, int argc, JSValueConst *argv, int index) {
	void *mark = scratch_mark();
	JSValue value = cross(&imports[index], argc, argv);
	scratch_release(mark);
	return value;
}

static void make_atoms(Type *t) {
	if (!t) return;
	make_atoms(t->element);
	for (Member *m = t->members; m->name; m++) atom_of(m), make_atoms(m->type);
}

static NATIVE(native_imported) {
	const char *interface = JS_ToCString(ctx, argv[0]);
	if (!interface) return JS_EXCEPTION;
	JSValue functions = JS_NewObject(ctx);
	for (Function *f = imports; f->name; f++) {
		if (strcmp(f->interface, interface)) continue;
		make_atoms(f->params), make_atoms(f->result);
		JS_SetPropertyStr(ctx, functions, f->name, JS_NewCFunctionMagic(ctx, call_import, f->name, 0, JS_CFUNC_generic_magic, f - imports));
	}
	JS_FreeCString(ctx, interface);
	return functions;
}

static NATIVE(native_run_jobs) {
	JSContext *failed;
	int ran;
	while ((ran = JS_ExecutePendingJob(runtime, &failed)) > 0) {}
	return ran < 0 ? JS_EXCEPTION : JS_UNDEFINED;
}

static NATIVE(native_now) {
	struct timespec now;
	clock_gettime(CLOCK_MONOTONIC, &now);
	return JS_NewFloat64(ctx, now.tv_sec * 1e3 + now.tv_nsec / 1e6);
}

static NATIVE(native_sleep) {
	double milliseconds;
	if (JS_ToFloat64(ctx, &milliseconds, argv[0])) return JS_EXCEPTION;
	i64 nanoseconds = milliseconds * 1e6;
	nanosleep(&(struct timespec){nanoseconds / 1000000000, nanoseconds % 1000000000}, NULL);
	return JS_UNDEFINED;
}

static NATIVE(native_entropy) {
	uint8_t bytes[256];
	i32 length;
	if (JS_ToUint32(ctx, &length, argv[0])) return JS_EXCEPTION;
	if (getentropy(bytes, length)) return JS_ThrowRangeError(ctx, "cannot get %u random bytes at once", length);
	return new_bytes(bytes, length);
}

// SplitMix64.
static NATIVE(native_random) {
	if (!generator && getentropy(&generator, sizeof generator)) abort();
	i64 z = generator += 0x9e3779b97f4a7c15;
	z = (z ^ z >> 30) * 0xbf58476d1ce4e5b9;
	z = (z ^ z >> 27) * 0x94d049bb133111eb;
	return JS_NewFloat64(ctx, ((z ^ z >> 31) >> 11) * 0x1p-53);
}

static NATIVE(native_print) {
	const char *text = JS_ToCString(ctx, argv[0]);
	if (text) fprintf(stderr, "%s\n", text);
	JS_FreeCString(ctx, text);
	return text ? JS_UNDEFINED : JS_EXCEPTION;
}

static const JSCFunctionListEntry natives[] = {
	JS_CFUNC_DEF("imported", 1, native_imported), JS_CFUNC_DEF("runJobs", 0, native_run_jobs),
	JS_CFUNC_DEF("now", 0, native_now),           JS_CFUNC_DEF("sleep", 1, native_sleep),
	JS_CFUNC_DEF("entropy", 1, native_entropy),   JS_CFUNC_DEF("random", 0, native_random),
	JS_CFUNC_DEF("encode", 1, native_encode),     JS_CFUNC_DEF("decode", 2, native_decode),
	JS_CFUNC_DEF("digest", 2, native_digest),     JS_CFUNC_DEF("locate", 3, native_locate),
	JS_CFUNC_DEF("print", 1, native_print),
};

static void track_rejection(JSContext *ctx, JSValueConst promise, JSValueConst reason, JS_BOOL handled, void *opaque) {
	JS_FreeValue(ctx, hook("rejection", 3, (JSValueConst[]){promise, reason, JS_NewBool(ctx, handled)}));
}

static JSModuleDef *load_module(JSContext *ctx, const char *name, void *opaque) {
	if (strcmp(name, "kiln:bundle") || !bundle.at) {
		JS_ThrowReferenceError(ctx, "module '%s' is not in the bundle; import it by a name that is a constant", name);
		return NULL;
	}
	JSValue module = JS_Eval(ctx, (char *)bundle.at, bundle.length, name, JS_EVAL_TYPE_MODULE | JS_EVAL_FLAG_COMPILE_ONLY);
	if (JS_IsException(module)) return NULL;
	JS_FreeValue(ctx, module); // The context keeps it.
	return JS_VALUE_GET_PTR(module);
}

// QuickJS's own allocator cannot measure blocks on this target, and its collector goes by their sizes.
static JSMallocState *heap;

static void *heap_realloc(JSMallocState *state, void *old, size_t size) {
	size_t before = old ? malloc_usable_size(old) : 0;
	void *block = size ? realloc(old, size) : (free(old), NULL);
	if (block || !size) state->malloc_size += (block ? malloc_usable_size(block) : 0) - before;
	heap = state;
	return block;
}

static void *heap_malloc(JSMallocState *state, size_t size) { return heap_realloc(state, NULL, size ? size : 1); }
static void heap_free(JSMallocState *state, void *block) { heap_realloc(state, block, 0); }
static size_t heap_measure(const void *block) { return malloc_usable_size((void *)block); }

// The input of lifecycle.init is the SDK, a source map and the bundle, each followed by a NUL. This runs
// the SDK, and leaves the map as the input.
static void start(Span *input) {
	runtime = JS_NewRuntime2(&(JSMallocFunctions){heap_malloc, heap_free, heap_realloc, heap_measure}, NULL);
	if (!runtime || !(ctx = JS_NewContext(runtime))) abort();
	JS_SetMaxStackSize(runtime, STACK_LIMIT);
	JS_SetGCThreshold(runtime, COLLECT_AFTER);
	JS_SetModuleLoaderFunc(runtime, NULL, load_module, NULL);
	native = JS_NewObject(ctx);
	JS_SetPropertyFunctionList(ctx, native, natives, sizeof natives / sizeof *natives);
	JSValue global = JS_GetGlobalObject(ctx);
	JS_SetPropertyStr(ctx, global, "__kiln", JS_DupValue(ctx, native));
	JS_FreeValue(ctx, global);

	char *sdk = (char *)input->at, *map = strchr(sdk, 0) + 1, *code = strchr(map, 0) + 1;
	size_t length = sdk + input->length - 1 - code;
	bundle = (Span){malloc(length + 1), length};
	if (!bundle.at) abort();
	memcpy(bundle.at, code, length + 1);
	*input = (Span){(uint8_t *)map, code - 1 - map};
	JSValue started = must(JS_Eval(ctx, sdk, map - 1 - sdk, "kiln", JS_EVAL_TYPE_MODULE));
	if (JS_PromiseState(ctx, started) == JS_PROMISE_REJECTED) must(JS_Throw(ctx, JS_PromiseResult(ctx, started)));
	JS_SetHostPromiseRejectionTracker(runtime, track_rejection, NULL);
}

static void prepare_snapshot(void) {
	free(bundle.at);
	bundle.at = NULL;
	JS_RunGC(runtime);
	JS_SetGCThreshold(runtime, heap->malloc_size + COLLECT_AFTER);
	void *volatile headroom = malloc(HEADROOM);
	free(headroom);
}

void serve(Function *f, Core *flat) {
	uint8_t *params = f->params_in_memory ? (uint8_t *)flat[0].i32 : scratch(f->params->size);
	if (!f->params_in_memory) flatten(f->params, params, flat, true);
	bool starting = !ctx;
	if (starting) start((Span *)params);
	generator = 0;

	JSValue args[2 + MAX_FLAT] = {JS_NewString(ctx, f->interface), JS_NewString(ctx, f->name)};
	int count = 2;
	for (Member *m = f->params->members; m->name; m++) args[count++] = must(lift(m->type, params + m->offset));
	scratch_release(NULL); // With it goes the result of the call before.
	JSValue value = must(hook("serve", count, args));
	uint8_t *result = scratch(f->result->size);
	if (!lower(f->result, value, result, "the result")) die();
	if (f->result_in_memory) flat[0].i32 = (i32)result;
	else flatten(f->result, result, flat, false);
	JS_FreeValue(ctx, value);
	while (count--) JS_FreeValue(ctx, args[count]);
	if (starting) prepare_snapshot();
}

// From the canonical ABI to JavaScript.

#include <math.h>

#include "engine.h"

#define MAX_SAFE_INTEGER 9007199254740991LL

JSAtom atom_of(Member *m) {
	if (!m->atom) m->atom = JS_NewAtom(ctx, m->name);
	return m->atom;
}

i64 load(uint8_t *at, i32 size) {
	i64 value = 0;
	memcpy(&value, at, size);
	return value;
}

static void move(uint8_t *at, i32 size, Core *flat, bool back) {
	if (back) memcpy(at, flat, size);
	else flat->i64 = load(at, size);
}

// Copies a value in memory to its core values, or back from them.
void flatten(Type *t, uint8_t *at, Core *flat, bool back) {
	if (t->kind < STRING) {
		move(at, t->size, flat, back);
		int unused = 64 - 8 * t->size;
		if (t->kind == SIGNED && !back) flat->i64 = (int64_t)(flat->i64 << unused) >> unused;
	} else if (t->kind < RECORD) {
		move(at, 4, flat, back);
		move(at + 4, 4, flat + 1, back);
	} else if (t->kind == RECORD) {
		for (Member *m = t->members; m->name; flat += m->type->flat, m++) flatten(m->type, at + m->offset, flat, back);
	} else {
		move(at, t->tag, flat, back);
		Member *m = &t->members[load(at, t->tag)];
		if (m->type) flatten(m->type, at + m->offset, flat + 1, back);
	}
}

// Gives object a property, and takes over both. After a failure the object is an exception.
static JSValue with(JSValue object, JSAtom key, JSValue value) {
	if (JS_IsException(object) || JS_IsException(value)) JS_FreeValue(ctx, value);
	else if (JS_DefinePropertyValue(ctx, object, key, value, JS_PROP_C_W_E | JS_PROP_THROW) >= 0) return object;
	JS_FreeValue(ctx, object);
	return JS_EXCEPTION;
}

static JSValue lift_list(Type *t, Span span) {
	JSValue all = t->kind == LIST ? JS_NewArray(ctx) : JS_NewObject(ctx);
	for (i32 i = 0; i < span.length && !JS_IsException(all); i++) {
		uint8_t *at = span.at + i * t->element->size;
		Span *pair = (Span *)at;
		JSAtom key = t->kind == LIST ? JS_NewAtomUInt32(ctx, i) : JS_NewAtomLen(ctx, (char *)pair[0].at, pair[0].length);
		all = with(all, key, t->kind == LIST ? lift(t->element, at) : JS_NewStringLen(ctx, (char *)pair[1].at, pair[1].length));
		JS_FreeAtom(ctx, key);
	}
	return all;
}

static JSValue lift_case(Type *t, uint8_t *at) {
	static Member tag = {"tag"}, value = {"value"};
	Member *m = &t->members[load(at, t->tag)];
	if (t->kind == OPTION) return m->type ? lift(m->type, at + m->offset) : JS_NULL;
	JSValue name = JS_AtomToString(ctx, atom_of(m));
	if (t->kind == ENUM) return name;
	JSValue variant = with(JS_NewObject(ctx), atom_of(&tag), name);
	return m->type ? with(variant, atom_of(&value), lift(m->type, at + m->offset)) : variant;
}

JSValue lift(Type *t, uint8_t *at) {
	Core core;
	if (t->kind < STRING) flatten(t, at, &core, false);
	int64_t integer = core.i64;
	Span *span = (Span *)at;
	switch (t->kind) {
	case BOOLEAN: return JS_NewBool(ctx, integer);
	case UNSIGNED: return core.i64 > MAX_SAFE_INTEGER ? JS_NewBigUint64(ctx, core.i64) : JS_NewInt64(ctx, integer);
	case SIGNED: return integer > MAX_SAFE_INTEGER || integer < -MAX_SAFE_INTEGER ? JS_NewBigInt64(ctx, integer) : JS_NewInt64(ctx, integer);
	case FLOAT: return JS_NewFloat64(ctx, t->size == 4 ? core.f32 : core.f64);
	case DURATION: return JS_NewFloat64(ctx, integer / 1e6);
	case INSTANT: return JS_NewDate(ctx, integer / 1000 - (integer % 1000 < 0));
	case STRING: return JS_NewStringLen(ctx, (char *)span->at, span->length);
	case BYTES: return new_bytes(span->at, span->length);
	case LIST: case METADATA: return lift_list(t, *span);
	case RECORD: {
		JSValue record = JS_NewObject(ctx);
		for (Member *m = t->members; m->name; m++) record = with(record, atom_of(m), lift(m->type, at + m->offset));
		return record;
	}
	default: return lift_case(t, at);
	}
}

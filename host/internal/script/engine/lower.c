// From JavaScript to the canonical ABI. The target is zeroed, so null and undefined stand for the zero
// value of any type.

#include <math.h>

#include "engine.h"

static bool refuse(const char *name, const char *wanted) {
	JS_ThrowTypeError(ctx, "%s must be %s", name, wanted);
	return false;
}

// Lowers a value that a property access returned, and frees it.
static bool lower_owned(Type *t, JSValue value, uint8_t *at, const char *name) {
	bool ok = !JS_IsException(value) && lower(t, value, at, name);
	JS_FreeValue(ctx, value);
	return ok;
}

static bool lower_bigint(Type *t, JSValueConst value, uint8_t *at, const char *name) {
	if (JS_ToBigInt64(ctx, (int64_t *)at, value)) return false;
	JSValue kept = t->kind == SIGNED ? JS_NewBigInt64(ctx, *(i64 *)at) : JS_NewBigUint64(ctx, *(i64 *)at);
	bool fits = JS_StrictEq(ctx, kept, value);
	JS_FreeValue(ctx, kept);
	return fits || refuse(name, "an integer that fits in 64 bits");
}

static bool lower_number(Type *t, JSValueConst value, uint8_t *at, const char *name) {
	bool integral = t->kind == SIGNED || t->kind == UNSIGNED;
	if (integral && t->size == 8 && JS_IsBigInt(ctx, value)) return lower_bigint(t, value, at, name);
	const char *wanted = t->kind == DURATION ? "a number of milliseconds" : t->kind == INSTANT ? "a valid Date" : integral ? "an integer within range" : "a number";
	double number;
	if (!JS_IsNumber(value) && !(t->kind == INSTANT && JS_IsObject(value))) return refuse(name, wanted);
	if (JS_ToFloat64(ctx, &number, value)) return false;
	if (t->kind == FLOAT) {
		if (t->size == 4) *(f32 *)at = number;
		else *(f64 *)at = number;
		return true;
	}
	double scale = t->kind == DURATION ? 1e6 : t->kind == INSTANT ? 1e3 : 1;
	double end = ldexp(1, 8 * t->size - (t->kind != UNSIGNED)), scaled = number * scale;
	if (!(scaled < end && scaled >= (t->kind == UNSIGNED ? 0 : -end)) || (integral && number != floor(number))) return refuse(name, wanted);
	i64 bits = t->kind == UNSIGNED ? (i64)scaled : t->kind == INSTANT ? (int64_t)number * 1000 : (int64_t)scaled;
	memcpy(at, &bits, t->size);
	return true;
}

bool lower_bytes(JSValueConst value, Span *span, const char *name) {
	if (JS_IsString(value)) return lower_text(value, span);
	JSValue view = hook("view", 1, &value);
	if (JS_IsException(view)) return false;
	if (JS_IsUndefined(view)) return refuse(name, "a string, an ArrayBuffer or a view of one");
	size_t offset, length, size;
	JSValue buffer = JS_GetTypedArrayBuffer(ctx, view, &offset, &length, NULL);
	uint8_t *at = JS_IsException(buffer) ? NULL : JS_GetArrayBuffer(ctx, &size, buffer);
	if (at) *span = (Span){memcpy(scratch(length), at + offset, length), length};
	JS_FreeValue(ctx, buffer);
	JS_FreeValue(ctx, view);
	return at;
}

static bool lower_list(Type *t, JSValueConst value, Span *span, const char *name) {
	if (JS_IsArray(ctx, value) <= 0) return refuse(name, "an array");
	JSValue length = JS_GetPropertyStr(ctx, value, "length");
	bool ok = !JS_ToUint32(ctx, &span->length, length);
	JS_FreeValue(ctx, length);
	span->at = scratch((i64)span->length * t->element->size);
	for (i32 i = 0; ok && i < span->length; i++) ok = lower_owned(t->element, JS_GetPropertyUint32(ctx, value, i), span->at + i * t->element->size, name);
	return ok;
}

static bool lower_metadata(Type *t, JSValueConst value, Span *span, const char *name) {
	if (!JS_IsObject(value)) return refuse(name, "an object of strings");
	JSValue pairs = hook("pairs", 1, &value);
	bool ok = !JS_IsException(pairs) && lower_list(t, pairs, span, name);
	JS_FreeValue(ctx, pairs);
	return ok;
}

// Stores the discriminant that a string names, and returns its case.
static Member *lower_tag(Type *t, JSValueConst tag, uint8_t *at, const char *name) {
	JSAtom atom = JS_IsString(tag) ? JS_ValueToAtom(ctx, tag) : 0;
	JS_FreeAtom(ctx, atom); // It is only compared, with atoms that are never freed.
	char wanted[200] = "one of:";
	for (i32 i = 0; i < t->count; i++) {
		if (t->members[i].atom == atom && atom) {
			memcpy(at, &i, t->tag);
			return &t->members[i];
		}
		strlcat(wanted, " ", sizeof wanted);
		strlcat(wanted, t->members[i].name, sizeof wanted);
	}
	refuse(name, wanted);
	return NULL;
}

static bool lower_variant(Type *t, JSValueConst value, uint8_t *at, const char *name) {
	JSValue tag = JS_GetPropertyStr(ctx, value, "tag");
	Member *m = JS_IsException(tag) ? NULL : lower_tag(t, tag, at, name);
	JS_FreeValue(ctx, tag);
	return m && (!m->type || lower_owned(m->type, JS_GetPropertyStr(ctx, value, "value"), at + m->offset, name));
}

bool lower(Type *t, JSValueConst value, uint8_t *at, const char *name) {
	if (JS_IsUndefined(value) || JS_IsNull(value)) return true;
	switch (t->kind) {
	case BOOLEAN:
		*at = JS_ToBool(ctx, value);
		return JS_IsBool(value) || refuse(name, "true or false");
	case STRING: return JS_IsString(value) ? lower_text(value, (Span *)at) : refuse(name, "a string");
	case BYTES: return lower_bytes(value, (Span *)at, name);
	case LIST: return lower_list(t, value, (Span *)at, name);
	case METADATA: return lower_metadata(t, value, (Span *)at, name);
	case RECORD:
		if (!JS_IsObject(value)) return refuse(name, "an object");
		for (Member *m = t->members; m->name; m++) {
			if (!lower_owned(m->type, JS_GetProperty(ctx, value, atom_of(m)), at + m->offset, m->name)) return false;
		}
		return true;
	case ENUM:
	case VARIANT:
		for (Member *m = t->members; m->name; m++) atom_of(m);
		return t->kind == ENUM ? lower_tag(t, value, at, name) != NULL : lower_variant(t, value, at, name);
	case OPTION:
		*at = 1;
		return lower(t->members[1].type, value, at + t->members[1].offset, name);
	default: return lower_number(t, value, at, name);
	}
}

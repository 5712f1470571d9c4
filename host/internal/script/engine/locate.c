// Looks a position up in the mappings of a source map (ECMA-426).

#include "engine.h"

static int sextet(char c) {
	return c >= 'a' ? c - 'a' + 26 : c >= 'A' ? c - 'A' : c == '+' ? 62 : c == '/' ? 63 : c - '0' + 52;
}

static int32_t read_vlq(const char **at) {
	i32 value = 0;
	for (int shift = 0, digit = 32; digit & 32 && **at; shift += 5) {
		digit = sextet(*(*at)++);
		value |= (i32)(digit & 31) << (shift & 31);
	}
	return value & 1 ? -(int32_t)(value >> 1) : value >> 1;
}

// Takes the mappings, a line and a column, and returns [source, line, column] or null. All count from 0.
NATIVE(native_locate) {
	int32_t line, column, fields[5] = {0}, found[5] = {-1};
	if (JS_ToInt32(ctx, &line, argv[1]) || JS_ToInt32(ctx, &column, argv[2])) return JS_EXCEPTION;
	const char *mappings = JS_ToCString(ctx, argv[0]);
	if (!mappings) return JS_EXCEPTION;
	for (const char *at = mappings; *at && line >= 0;) {
		if (*at == ';' || *at == ',') {
			if (*at++ == ';') line--, fields[0] = 0;
			continue;
		}
		for (int i = 0; i < 5 && *at && *at != ',' && *at != ';'; i++) fields[i] += read_vlq(&at);
		if (line == 0 && (fields[0] <= column || found[0] < 0)) memcpy(found, fields, sizeof found);
	}
	JS_FreeCString(ctx, mappings);
	if (found[0] < 0) return JS_NULL;
	JSValue place = JS_NewArray(ctx);
	for (int i = 0; i < 3; i++) JS_SetPropertyUint32(ctx, place, i, JS_NewInt32(ctx, found[i + 1]));
	return place;
}

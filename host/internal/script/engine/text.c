// UTF-8, with the replacements that the Encoding Standard asks for.

#include "engine.h"

static const uint8_t replacement[3] = {0xEF, 0xBF, 0xBD};

JSValue new_bytes(const uint8_t *at, size_t length) {
	JSValue args[] = {JS_NewArrayBufferCopy(ctx, at, length), JS_UNDEFINED, JS_UNDEFINED};
	if (JS_IsException(args[0])) return JS_EXCEPTION;
	JSValue bytes = JS_NewTypedArray(ctx, 3, args, JS_TYPED_ARRAY_UINT8);
	JS_FreeValue(ctx, args[0]);
	return bytes;
}

bool lower_text(JSValueConst value, Span *span) {
	size_t length;
	const char *text = JS_ToCStringLen(ctx, &length, value);
	if (!text) return false;
	*span = (Span){memcpy(scratch(length), text, length), length};
	JS_FreeCString(ctx, text);
	// QuickJS writes a lone surrogate as if it were a character.
	for (uint8_t *at = span->at, *end = at + length; (at = memchr(at, 0xED, end - at)); at += 3) {
		if (at[1] >= 0xA0) memcpy(at, replacement, 3);
	}
	return true;
}

NATIVE(native_encode) {
	void *mark = scratch_mark();
	Span span;
	JSValue bytes = lower_text(argv[0], &span) ? new_bytes(span.at, span.length) : JS_EXCEPTION;
	scratch_release(mark);
	return bytes;
}

// Returns the length of the first character or, negated, of the broken start of one.
static int measure(const uint8_t *at, size_t left) {
	uint8_t first = *at, low = first == 0xE0 ? 0xA0 : first == 0xF0 ? 0x90 : 0x80, high = first == 0xED ? 0x9F : first == 0xF4 ? 0x8F : 0xBF;
	if (first < 0x80) return 1;
	if (first < 0xC2 || first > 0xF4) return -1;
	int length = first < 0xE0 ? 2 : first < 0xF0 ? 3 : 4;
	for (int i = 1; i < length; i++, low = 0x80, high = 0xBF) {
		if (i == left || at[i] < low || at[i] > high) return -i;
	}
	return length;
}

static JSValue decode(Span in, bool fatal) {
	size_t i = 0;
	for (int n; i < in.length && (n = measure(in.at + i, in.length - i)) > 0;) i += n;
	if (i == in.length) return JS_NewStringLen(ctx, (char *)in.at, in.length);
	if (fatal) return JS_ThrowTypeError(ctx, "the bytes are not UTF-8, from offset %zu", i);
	uint8_t *out = scratch(3 * (i64)in.length), *end = out;
	for (i = 0; i < in.length;) {
		int n = measure(in.at + i, in.length - i);
		memcpy(end, n > 0 ? in.at + i : replacement, n > 0 ? n : 3);
		end += n > 0 ? n : 3;
		i += abs(n);
	}
	return JS_NewStringLen(ctx, (char *)out, end - out);
}

NATIVE(native_decode) {
	void *mark = scratch_mark();
	Span span;
	JSValue text = lower_bytes(argv[0], &span, "what is decoded") ? decode(span, JS_ToBool(ctx, argv[1])) : JS_EXCEPTION;
	scratch_release(mark);
	return text;
}

// SHA-1 and SHA-2, from FIPS 180-4.

#include "engine.h"

// The fractions of the cube roots of the first primes. SHA-256 takes their upper halves.
static const i64 rounds[80] = {
	0x428a2f98d728ae22, 0x7137449123ef65cd, 0xb5c0fbcfec4d3b2f, 0xe9b5dba58189dbbc,
	0x3956c25bf348b538, 0x59f111f1b605d019, 0x923f82a4af194f9b, 0xab1c5ed5da6d8118,
	0xd807aa98a3030242, 0x12835b0145706fbe, 0x243185be4ee4b28c, 0x550c7dc3d5ffb4e2,
	0x72be5d74f27b896f, 0x80deb1fe3b1696b1, 0x9bdc06a725c71235, 0xc19bf174cf692694,
	0xe49b69c19ef14ad2, 0xefbe4786384f25e3, 0x0fc19dc68b8cd5b5, 0x240ca1cc77ac9c65,
	0x2de92c6f592b0275, 0x4a7484aa6ea6e483, 0x5cb0a9dcbd41fbd4, 0x76f988da831153b5,
	0x983e5152ee66dfab, 0xa831c66d2db43210, 0xb00327c898fb213f, 0xbf597fc7beef0ee4,
	0xc6e00bf33da88fc2, 0xd5a79147930aa725, 0x06ca6351e003826f, 0x142929670a0e6e70,
	0x27b70a8546d22ffc, 0x2e1b21385c26c926, 0x4d2c6dfc5ac42aed, 0x53380d139d95b3df,
	0x650a73548baf63de, 0x766a0abb3c77b2a8, 0x81c2c92e47edaee6, 0x92722c851482353b,
	0xa2bfe8a14cf10364, 0xa81a664bbc423001, 0xc24b8b70d0f89791, 0xc76c51a30654be30,
	0xd192e819d6ef5218, 0xd69906245565a910, 0xf40e35855771202a, 0x106aa07032bbd1b8,
	0x19a4c116b8d2d0c8, 0x1e376c085141ab53, 0x2748774cdf8eeb99, 0x34b0bcb5e19b48a8,
	0x391c0cb3c5c95a63, 0x4ed8aa4ae3418acb, 0x5b9cca4f7763e373, 0x682e6ff3d6b2b8a3,
	0x748f82ee5defb2fc, 0x78a5636f43172f60, 0x84c87814a1f0ab72, 0x8cc702081a6439ec,
	0x90befffa23631e28, 0xa4506cebde82bde9, 0xbef9a3f7b2c67915, 0xc67178f2e372532b,
	0xca273eceea26619c, 0xd186b8c721c0c207, 0xeada7dd6cde0eb1e, 0xf57d4f7fee6ed178,
	0x06f067aa72176fba, 0x0a637dc5a2c898a6, 0x113f9804bef90dae, 0x1b710b35131c471b,
	0x28db77f523047d84, 0x32caab7b40c72493, 0x3c9ebe0a15c9bebc, 0x431d67c49c100d4c,
	0x4cc5d4becb3e42b6, 0x597f299cfc657e2a, 0x5fcb6fab3ad6faec, 0x6c44198c4a475817,
};

// The same for square roots: eight for SHA-512 and SHA-256, and eight for SHA-384.
static const i64 starts[16] = {
	0x6a09e667f3bcc908, 0xbb67ae8584caa73b, 0x3c6ef372fe94f82b, 0xa54ff53a5f1d36f1,
	0x510e527fade682d1, 0x9b05688c2b3e6c1f, 0x1f83d9abfb41bd6b, 0x5be0cd19137e2179,
	0xcbbb9d5dc1059ed8, 0x629a292a367cd507, 0x9159015a3070dd17, 0x152fecd8f70e5939,
	0x67332667ffc00b31, 0x8eb44a8768581511, 0xdb0c2e0d64f98fa7, 0x47b5481dbefa4fa4,
};

#define ROTATE(x, n) ((x) >> (n) | (x) << (8 * sizeof(x) - (n)))

static i64 big_endian(const uint8_t *at, int size) { return __builtin_bswap64(load((uint8_t *)at, size)) >> (64 - 8 * size); }

static void sha1(i64 *state, const uint8_t *block) {
	i32 w[80], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4];
	for (int i = 0; i < 80; i++) {
		w[i] = i < 16 ? big_endian(block + 4 * i, 4) : ROTATE(w[i - 3] ^ w[i - 8] ^ w[i - 14] ^ w[i - 16], 31);
		i32 f = i < 20 ? ((b & c) | (~b & d)) + 0x5a827999
		      : i < 40 ? (b ^ c ^ d) + 0x6ed9eba1
		      : i < 60 ? ((b & c) | (b & d) | (c & d)) + 0x8f1bbcdc
		               : (b ^ c ^ d) + 0xca62c1d6;
		i32 next = ROTATE(a, 27) + f + e + w[i];
		e = d, d = c, c = ROTATE(b, 2), b = a, a = next;
	}
	state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e;
}

#define SPREAD(x, p, q, r) (ROTATE(x, p) ^ ROTATE(x, q) ^ ROTATE(x, r))
#define STIR(x, p, q, r) (ROTATE(x, p) ^ ROTATE(x, q) ^ (x) >> (r))

// The two widths differ only in their word, their number of rounds and their rotations.
#define SHA2(name, word, count, sigma0, sigma1, sum0, sum1) \
	static void name(i64 *state, const uint8_t *block) { \
		word w[count], a = state[0], b = state[1], c = state[2], d = state[3], e = state[4], f = state[5], g = state[6], h = state[7]; \
		for (int i = 0; i < count; i++) { \
			w[i] = i < 16 ? big_endian(block + sizeof(word) * i, sizeof(word)) : w[i - 16] + sigma0 + w[i - 7] + sigma1; \
			word t1 = h + sum1 + ((e & f) ^ (~e & g)) + (rounds[i] >> (64 - 8 * sizeof(word))) + w[i]; \
			word t2 = sum0 + ((a & b) ^ (a & c) ^ (b & c)); \
			h = g, g = f, f = e, e = d + t1, d = c, c = b, b = a, a = t1 + t2; \
		} \
		state[0] += a, state[1] += b, state[2] += c, state[3] += d, state[4] += e, state[5] += f, state[6] += g, state[7] += h; \
	}

SHA2(sha256, i32, 64, STIR(w[i - 15], 7, 18, 3), STIR(w[i - 2], 17, 19, 10), SPREAD(a, 2, 13, 22), SPREAD(e, 6, 11, 25))
SHA2(sha512, i64, 80, STIR(w[i - 15], 1, 8, 7), STIR(w[i - 2], 19, 61, 6), SPREAD(a, 28, 34, 39), SPREAD(e, 14, 18, 41))

static JSValue digest(int size, Span data) {
	i64 state[8] = {0x67452301, 0xefcdab89, 0x98badcfe, 0x10325476, 0xc3d2e1f0};
	int word = size > 32 ? 8 : 4, block = 16 * word;
	for (int i = 0; i < 8 && size > 20; i++) state[i] = starts[size == 48 ? i + 8 : i] >> (64 - 8 * word);
	void (*compress)(i64 *, const uint8_t *) = size == 20 ? sha1 : size == 32 ? sha256 : sha512;

	i32 rest = data.length % block, whole = data.length - rest;
	for (i32 i = 0; i < whole; i += block) compress(state, data.at + i);
	uint8_t tail[256] = {0}, sum[64];
	memcpy(tail, data.at + whole, rest);
	tail[rest] = 0x80;
	int end = rest + 1 + 2 * word > block ? 2 * block : block;
	i64 bits = __builtin_bswap64((i64)data.length * 8);
	memcpy(tail + end - 8, &bits, 8);
	for (int i = 0; i < end; i += block) compress(state, tail + i);
	for (int i = 0; i < size; i++) sum[i] = state[i / word] >> 8 * (word - 1 - i % word);
	return new_bytes(sum, size);
}

// Takes the size of the digest, which picks the function, and the data.
NATIVE(native_digest) {
	int size;
	if (JS_ToInt32(ctx, &size, argv[0])) return JS_EXCEPTION;
	if (size != 20 && size != 32 && size != 48 && size != 64) return JS_ThrowRangeError(ctx, "no digest has %d bytes", size);
	void *mark = scratch_mark();
	Span data;
	JSValue sum = lower_bytes(argv[1], &data, "the data") ? digest(size, data) : JS_EXCEPTION;
	scratch_release(mark);
	return sum;
}

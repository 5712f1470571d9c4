package api

// maxValues bounds the values in a JSON body. Each costs hundreds of bytes and some microseconds to check, however
// short its text. The largest batch has a tenth as many.
const maxValues = 200_000

// countValues returns about how many values a JSON text has, in one pass and with no allocation. It need not be valid.
func countValues(text []byte) int {
	values, inString := 1, false
	for i := 0; i < len(text) && values <= maxValues; i++ {
		switch c := text[i]; {
		case c == '"':
			inString = !inString
		case inString && c == '\\':
			i++
		case !inString && (c == ',' || c == '[' || c == '{'):
			values++
		}
	}
	return values
}

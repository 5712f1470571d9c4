// Package words runs a good deal of library code, in a guest and natively.
package words

import (
	"encoding/json"
	"regexp"
	"slices"
)

// Digest weighs each word of a text by its places in alphabetical order.
func Digest(text string) []byte {
	words := regexp.MustCompile(`\pL+`).FindAllString(text, -1)
	slices.Sort(words)
	weights := map[string]float64{}
	for i, word := range words {
		weights[word] += 1 / float64(i+1)
	}
	digest, _ := json.Marshal(weights)
	return digest
}

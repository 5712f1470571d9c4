package scope

import (
	"strings"
	"unicode/utf8"

	"github.com/kilnhost/kiln/internal/driver"
)

// Under returns the range that holds the page's names with a prefix, and one more for [Cut]. No name has
// more than the given bytes.
func (p Page) Under(prefix string, nameBytes int) driver.KeyRange {
	pastAnyName := prefix + strings.Repeat(string(utf8.MaxRune), nameBytes/utf8.UTFMax+1)
	return driver.KeyRange{From: prefix, To: pastAnyName, After: p.After, Limit: p.Limit + 1}
}

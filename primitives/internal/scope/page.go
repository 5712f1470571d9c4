package scope

import (
	"cmp"
	"crypto/sha256"
	"encoding/base64"
	"fmt"

	"github.com/kilnhost/kiln/primitives/fault"
)

// The sizes of a page.
const (
	DefaultPage = 100
	MaxPage     = 1000
)

// sealBytes of a cursor tie it to its list. They catch a mix-up and are no secret: a cursor is only
// a position, and every query names its tenant anyway.
const sealBytes = 6

// Page is one page of a list that is ordered by name.
type Page struct {
	// After is the last name of the page before, or empty.
	After string
	Limit int
	list  string
}

// Page reads a request's cursor and limit. The words of list say what is listed, filters included.
func (s Scope) Page(cursor string, limit int, list ...string) (Page, error) {
	page := Page{Limit: cmp.Or(limit, DefaultPage), list: fmt.Sprintf("%q%q", s.Tenant, list)}
	if err := Count("limit", limit, MaxPage); err != nil || cursor == "" {
		return page, err
	}
	decoded, _ := base64.RawURLEncoding.DecodeString(cursor)
	page.After = string(decoded[min(sealBytes, len(decoded)):])
	if page.Cursor(page.After) != cursor || Name("cursor", page.After, 4096) != nil {
		return page, fault.New(fault.Invalid, "the cursor is not from this list: pass the one that its last page returned, or none to start again")
	}
	return page, nil
}

// Cursor returns the cursor of the page that follows a name.
func (p Page) Cursor(last string) string {
	seal := sha256.Sum256([]byte(p.list + last))
	return base64.RawURLEncoding.EncodeToString(append(seal[:sealBytes], last...))
}

// Cut takes items, of which one more than the limit were asked for, and returns those of the page
// with the next page's cursor, which is empty at the end.
func Cut[T any](p Page, items []T, name func(T) string) ([]T, string) {
	if len(items) <= p.Limit {
		return items, ""
	}
	return items[:p.Limit], p.Cursor(name(items[p.Limit-1]))
}

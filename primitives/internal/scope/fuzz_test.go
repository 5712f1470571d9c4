package scope

import (
	"errors"
	"testing"
	"time"

	"github.com/kilnhost/kiln/primitives/fault"
)

func FuzzACursorIsItsListsOwnOrIsRefused(f *testing.F) {
	first, _ := Scope{Tenant: "a"}.Page("", 0, "keys", "p")
	for _, cursor := range []string{first.Cursor("k"), first.Cursor("k") + "=", first.Cursor("\x00"), first.Cursor(""), "AAAA", "é"} {
		f.Add(cursor, "a", "p")
	}
	f.Add(first.Cursor("k"), "a\"[\"keys", "p")
	f.Fuzz(func(t *testing.T, cursor, tenant, filter string) {
		page, err := Scope{Tenant: tenant}.Page(cursor, 0, "keys", filter)
		if err != nil && !errors.Is(err, fault.Invalid) || err == nil && cursor != "" && (page.Cursor(page.After) != cursor || Name("", page.After, 4096) != nil) {
			t.Fatalf("got %+v, %v", page, err)
		}
		// The same bytes, as a name.
		if Name("", cursor, 4096) == nil {
			next, err := Scope{Tenant: tenant}.Page(first.Cursor(cursor), 0, "keys", filter)
			if own := tenant == "a" && filter == "p"; own != (err == nil) || own && next.After != cursor {
				t.Errorf("a cursor of another list, or a wrong place: %+v, %v", next, err)
			}
		}
	})
}

func FuzzOnlyTheSignedTokenVerifies(f *testing.F) {
	now := time.Unix(1_800_000_000, 0)
	signer := &Signer{Key: []byte("key"), Clock: func() time.Time { return now }}
	genuine, _ := signer.Sign("blob", "a", now.Add(time.Hour), "photo")
	expired, _ := signer.Sign("blob", "a", now, "photo")
	for _, token := range []string{genuine, expired, genuine + "=", genuine + "\n", genuine + ".", genuine[:len(genuine)-1], ".", ""} {
		f.Add("blob", token)
	}
	f.Add("events", genuine)
	f.Fuzz(func(t *testing.T, purpose, token string) {
		var claims string
		tenant, _, err := signer.Verify(purpose, token, &claims)
		if purpose == "blob" && token == genuine {
			if tenant != "a" || claims != "photo" || err != nil {
				t.Errorf("the genuine token gives %q, %q, %v", tenant, claims, err)
			}
		} else if !errors.Is(err, fault.Denied) {
			t.Errorf("another gives %q, %q, %v", tenant, claims, err)
		}
	})
}

package sqldb

import (
	"cmp"
	"crypto/sha256"
	"encoding/hex"
	"regexp"
	"slices"
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/internal/scope"
)

// Migration is a file of SQL, as it was saved. One whose name ends in ".postgres.sql" or ".sqlite.sql" is
// for that dialect alone, and one that ends in ".down.sql" is never run.
type Migration struct {
	Name    string
	Content []byte
}

// step is a migration that is ready to run.
type step struct{ name, script, digest string }

var lineEnds = strings.NewReplacer("\r\n", "\n", "\r", "\n")

// undoSection is how goose, dbmate and sql-migrate mark the half of a file that reverses the other.
var undoSection = regexp.MustCompile(`(?im)^--\s*(\+goose\s+|\+migrate\s+|migrate:)down\b`)

// plan returns the migrations of a dialect, ordered by the number with which their names start.
func plan(migrations []Migration, dialect Dialect, most int) (steps []step, err error) {
	other := map[Dialect]Dialect{Postgres: SQLite, SQLite: Postgres}[dialect]
	for _, m := range migrations {
		if name := strings.ToLower(m.Name); strings.HasSuffix(name, ".down.sql") || strings.HasSuffix(name, "."+string(other)+".sql") {
			continue
		}
		decoded, _, err := transform.Bytes(unicode.BOMOverride(transform.Nop), m.Content)
		script := lineEnds.Replace(string(decoded))
		if err := cmp.Or(err, scope.Name("its name", m.Name, 256), scope.Text("the file", script, most)); err != nil {
			return nil, blame(m.Name, err)
		}
		if undoSection.MatchString(script) {
			return nil, blame(m.Name, fault.New(fault.Invalid, "its down section would run too; remove it"))
		}
		steps = append(steps, step{m.Name, script, digest(script)})
	}
	slices.SortFunc(steps, func(a, b step) int {
		x, y := leadingNumber(a.name), leadingNumber(b.name)
		return cmp.Or(cmp.Compare(len(x), len(y)), cmp.Compare(x, y), cmp.Compare(a.name, b.name))
	})
	return steps, nil
}

func leadingNumber(name string) string {
	name = strings.TrimLeft(name, "Vv0")
	return name[:len(name)-len(strings.TrimLeft(name, "0123456789"))]
}

// digest passes over what editors change by themselves: blank lines, and spaces at the ends of lines.
func digest(script string) string {
	hash := sha256.New()
	for line := range strings.Lines(script) {
		if line = strings.TrimRight(line, " \t\n"); line != "" {
			hash.Write([]byte(line + "\n"))
		}
	}
	return hex.EncodeToString(hash.Sum(nil))
}

func blame(name string, err error) error {
	f := fault.From(err)
	return fault.Wrap(f.Code, f.Cause, "migration %.256s: %s", name, f.Message)
}

package transfer_test

import (
	"bytes"
	"encoding/json"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"strings"
	"testing"
	"time"

	"github.com/jackc/pgx/v5"

	. "github.com/kilnhost/kiln/internal/hosttest"
	"github.com/kilnhost/kiln/internal/testenv"
	"github.com/kilnhost/kiln/primitives"
	"github.com/kilnhost/kiln/primitives/config"
	"github.com/kilnhost/kiln/tenants"
)

// released is a tenant with something in every primitive, as a release stored it.
type released struct {
	At        time.Time
	SecretKey string
	Held      held
	// SQLite has the files of a store's folder. Postgres and Database are dumps of a store and of its tenant's database.
	SQLite             map[string][]byte
	Postgres, Database string
	Archive            []byte
	// Answers has what each read gave. A later release may add fields to those.
	Answers map[string]any
}

func TestRecordARelease(t *testing.T) {
	if Releasing() == "" {
		t.Skip("`make fixtures RELEASE=name` runs it")
	}
	defer func(random []byte) { large = random }(large)
	large = bytes.Repeat([]byte("compressible "), len(large)/13)
	r := released{SecretKey: config.NewSecretKey(), SQLite: map[string][]byte{}, Answers: map[string]any{}}
	folder, postgres, database := t.TempDir(), testenv.Postgres(t), testenv.TenantPostgres(t)
	laptop, server := start(t, "sqlite:"+filepath.Join(folder, "kiln.db"), r.SecretKey), start(t, postgres, r.SecretKey)
	source := on(t, laptop, "default")
	r.Held, r.Archive = source.fill(), source.export()
	imported(t, server, r.Archive, tenants.ImportOptions{DatabaseURL: database})
	for _, read := range append(reads, "tokens") {
		r.Answers[read] = drop(source.do(read), varying...)
	}
	laptop.Stop()
	server.Stop()
	Must(0, fs.WalkDir(os.DirFS(folder), ".", func(path string, entry fs.DirEntry, err error) error {
		if err == nil && !entry.IsDir() {
			r.SQLite[path], err = os.ReadFile(filepath.Join(folder, path))
		}
		return err
	}))
	r.Postgres, r.Database, r.At = strings.ReplaceAll(dump(t, postgres), database, attached), dump(t, database), time.Now()
	KeepReleased(t, "tenant", r)
}

// attached stands in a dump for the URL of the tenant's database.
const attached = "postgres://attached"

// dump leaves out psql's own commands.
func dump(t *testing.T, database string) string {
	text := Must(exec.CommandContext(t.Context(), testenv.Need(t, "pg_dump"), "--inserts", "--no-owner", "--no-privileges", database).Output())
	return regexp.MustCompile(`(?m)^\\.*$`).ReplaceAllString(string(text), "")
}

// Each store's clock is set back to when the release was recorded, so that nothing has expired.
func TestWhatReleasesStoredOpensWholeAndRuns(t *testing.T) {
	EachReleased(t, "tenant", func(t *testing.T, r *released) {
		behind := time.Since(r.At)
		then := func(c *primitives.Config) { c.Clock = func() time.Time { return time.Now().Add(-behind) } }
		for name, open := range map[string]func(*testing.T) *Host{
			"sqlite": func(t *testing.T) *Host {
				folder := t.TempDir()
				for path, content := range r.SQLite {
					Must(0, os.MkdirAll(filepath.Dir(filepath.Join(folder, path)), 0o700))
					Must(0, os.WriteFile(filepath.Join(folder, path), content, 0o600))
				}
				return start(t, "sqlite:"+filepath.Join(folder, "kiln.db"), r.SecretKey, then)
			},
			"postgres": func(t *testing.T) *Host {
				store, database := testenv.Postgres(t), testenv.TenantPostgres(t)
				restore(t, database, r.Database)
				restore(t, store, strings.ReplaceAll(r.Postgres, attached, database)+setBack(store, behind))
				return start(t, store, r.SecretKey)
			},
			"archive": func(t *testing.T) *Host {
				h := start(t, testenv.SQLite(t), r.SecretKey, then)
				imported(t, h, r.Archive, tenants.ImportOptions{})
				return h
			},
		} {
			t.Run(name, func(t *testing.T) {
				s := on(t, open(t), "default")
				for read, was := range r.Answers {
					if is := drop(s.do(read), varying...); !covers(is, was) {
						t.Errorf("%s was\n%.3000s\nand is\n%.3000s", read, fmt.Sprint(was), fmt.Sprint(is))
					}
				}
				Must(s.host.With(r.Held.Token).Tenant("default").KV().Get(t.Context(), "n"))
				s.works(r.Held)
			})
		}
	})
}

func restore(t *testing.T, database, sql string) {
	conn := Must(pgx.Connect(t.Context(), database))
	defer conn.Close(t.Context())
	Must(conn.Exec(t.Context(), sql))
}

// setBack returns SQL that puts clocks which are behind before PostgreSQL's own.
func setBack(store string, behind time.Duration) string {
	sql := fmt.Sprintf("CREATE SCHEMA past; ALTER DATABASE %s SET search_path = past, pg_catalog;", Must(url.Parse(store)).Path[1:])
	for _, clock := range []string{"clock_timestamp", "statement_timestamp", "now"} {
		sql += fmt.Sprintf("CREATE FUNCTION past.%s() RETURNS timestamptz LANGUAGE sql RETURN pg_catalog.%[1]s() - interval '%f seconds';", clock, behind.Seconds())
	}
	return sql
}

// covers reports whether an answer has all that an earlier one had.
func covers(is, was any) bool {
	switch was := was.(type) {
	case map[string]any:
		fields, ok := is.(map[string]any)
		for name, value := range was {
			ok = ok && covers(fields[name], value)
		}
		return ok
	case []any:
		items, _ := is.([]any)
		ok := len(items) == len(was)
		for i := range was {
			ok = ok && covers(items[i], was[i])
		}
		return ok
	}
	return bytes.Equal(Must(json.Marshal(is)), Must(json.Marshal(was)))
}

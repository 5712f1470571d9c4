package testenv

import (
	"fmt"
	"net/url"
	"os"
	"path/filepath"
	"testing"
)

// PgBouncer starts a pooler in transaction mode in front of a database, and returns the database's
// URL through it.
func PgBouncer(t testing.TB, database string) string {
	t.Helper()
	program := Need(t, "pgbouncer")
	must := func(err error) {
		t.Helper()
		if err != nil {
			t.Fatal(err)
		}
	}
	pooled, err := url.Parse(database)
	must(err)
	address, err := freeAddress()
	must(err)
	w, err := newWorkspace()
	must(err)
	t.Cleanup(w.remover.stop)

	password, _ := pooled.User.Password()
	for name, content := range map[string]string{
		"users": fmt.Sprintf("%q %q\n", pooled.User.Username(), password),
		"pgbouncer.ini": fmt.Sprintf(`[databases]
* = host=%s port=%s
[pgbouncer]
listen_addr = 127.0.0.1
listen_port = %d
unix_socket_dir =
auth_type = plain
auth_file = users
pool_mode = transaction
default_pool_size = 4
server_round_robin = 1
`, pooled.Hostname(), pooled.Port(), address.Port),
	} {
		must(os.WriteFile(filepath.Join(w.dir, name), []byte(content), 0o644))
	}
	pooled.Host = address.String()
	command := []string{program, "pgbouncer.ini"}
	if os.Geteuid() == 0 { // It refuses to stay root.
		command = append(command, "--user=nobody")
	}
	server, err := w.serve("TERM", func() error { return execute(pooled.String(), "SELECT") }, command...)
	must(err)
	t.Cleanup(server.stop)
	return pooled.String()
}

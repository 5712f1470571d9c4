package main

import (
	"bytes"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/kilnhost/kiln/internal/hosttest"
)

func TestExportImportBackupAndRestore(t *testing.T) {
	h := hosttest.Spawn(t, "--blobs", "file:blobs")
	kiln := func(stdin, line string, wantCode int, wanted ...string) string {
		t.Helper()
		var stdout, stderr bytes.Buffer
		cmd := exec.Command(hosttest.Binary(t), strings.Fields(line)...)
		cmd.Dir, cmd.Env, cmd.Stdin, cmd.Stdout, cmd.Stderr = h.Folder, hosttest.Environment(), strings.NewReader(stdin), &stdout, &stderr
		_ = cmd.Run() // Its state says how it ended.
		output := stdout.String() + "\nstderr: " + stderr.String()
		for _, want := range wanted {
			if cmd.ProcessState.ExitCode() != wantCode || !strings.Contains(output, want) {
				t.Errorf("kiln %s: %v, want %q in: %s", line, cmd.ProcessState, want, output)
			}
		}
		return stdout.String()
	}
	kiln("", "kv set k v", 0, "")
	kiln("hush", "secret set S", 0, "")
	kiln("bytes", "blob put b -", 0, "")
	kiln("", "export a.kiln", 0, "Exported tenant default:", "key 1", "stderr: Exporting: 0.0 MiB")
	kiln("", "import a.kiln", 1, "has data", "--tenant")
	kiln("", "import a.kiln --tenant copy --secret-key-file .kiln/kiln.db.key", 0, "Imported tenant copy:", "(100%)")
	piped := kiln("", "export - --tenant copy --without secrets", 0, "kiln-archive 2\n", "Note: The export was made without secrets.")
	kiln(piped, "import - --tenant piped --json", 0, `{"name":"piped","counts":{`)
	kiln("", "kv get k --tenant piped", 0, "v\n")
	kiln("", "export x --without wheels", 1, "use settings, secrets or sql")

	kiln("", "backup b.tar", 0, "Saved.")
	kiln("", "restore b.tar", 1, "overwrites nothing")
	kiln("", "restore a.kiln --store sqlite:new/kiln.db", 1, "not a backup")
	kiln("", "restore b.tar --store sqlite:new/kiln.db", 0, "Restored.")
	kiln("", "doctor --store sqlite:new/kiln.db --blobs file:blobs", 0, "Failures: 0. Warnings: 0.")

	saved := filepath.Join(h.Folder, "a.kiln")
	whole := hosttest.Must(os.ReadFile(saved))
	hosttest.Must(0, os.RemoveAll(filepath.Join(h.Folder, "blobs", "default")))
	kiln("", "export a.kiln", 1, `the export failed`, `blob "b"`)
	if info := hosttest.Must(os.Stat(saved)); !bytes.Equal(whole, hosttest.Must(os.ReadFile(saved))) || info.Mode().Perm() != 0o600 ||
		len(hosttest.Must(filepath.Glob(filepath.Join(h.Folder, ".kiln-*")))) > 0 {
		t.Errorf("a failed export changed the file, of mode %v, or left another", info.Mode())
	}
}

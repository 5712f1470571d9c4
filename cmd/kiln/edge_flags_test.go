package main

import (
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"strings"
	"testing"
	"time"

	"github.com/kilnhost/kiln/host"
)

func TestTheExtensionsFileReadsTheSameHoweverItIsSaved(t *testing.T) {
	t.Setenv("SMTP_URL", "smtp://a")
	file := filepath.Join(t.TempDir(), "extensions.toml")
	read := func(text string) ([]host.Extension, error) {
		if err := os.WriteFile(file, []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		return readExtensions(file)
	}
	const clean = "[mail]\npath = \"mailer\"\nsha256 = \"ab\"\ntimeout = \"5s\"\nenv = { A = \"$1\" }\npass_env = [\"SMTP_URL\"]\n"
	want := []host.Extension{{
		Name: "mail", Path: filepath.Join(filepath.Dir(file), "mailer"), SHA256: "ab", Env: []string{"A=$1", "SMTP_URL=smtp://a"}, Timeout: 5 * time.Second,
	}}
	for _, text := range []string{clean, "\ufeff" + strings.ReplaceAll(strings.TrimSpace(clean), "\n", "\r\n\r\n")} {
		if got, err := read(text); err != nil || !reflect.DeepEqual(got, want) {
			t.Errorf("%q: got %+v and %v", text, got, err)
		}
	}
	for text, want := range map[string]string{
		"[mail]":                                    "has no path",
		"[mail]\nchecksum = 1":                      `unknown key "mail.checksum"`,
		"[mail]\npath = mailer":                     "line 2",
		"[mail]\npath = 'a'\ntimeout = 30":          `"30s"`,
		"[mail]\npath = 'a'\npass_env = ['ABSENT']": "ABSENT, which is not set",
	} {
		if _, err := read(text); err == nil || !strings.Contains(err.Error(), want) {
			t.Errorf("%q: got %v, want %q", text, err, want)
		}
	}
}

func TestEdgeFlagsAreChecked(t *testing.T) {
	if got, err := trustedProxies([]string{"10.0.0.0/8", " ::1"}); err != nil || fmt.Sprint(got) != "[10.0.0.0/8 ::1/128]" {
		t.Errorf("got %v and %v", got, err)
	}
	if _, err := trustedProxies([]string{"proxy.example"}); err == nil {
		t.Error("a name passed for a proxy's address")
	}
	if _, err := keyPairs("tls", []string{"a.crt", "b.crt"}, []string{"a.key"}); err == nil || !strings.Contains(err.Error(), "names 2 files and --tls-key 1") {
		t.Errorf("got %v", err)
	}
}

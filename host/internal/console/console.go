// Package console serves the web console: static files that use the public API from the browser.
//
// The console's credential is a bearer token in the tab's sessionStorage, which belongs to the admin
// origin, port included. No cookie is set, because a plugin on the same host name would be sent it.
package console

import (
	"crypto/sha256"
	"embed"
	"fmt"
	"io/fs"
	"net/http"
)

// Path is where the console answers on the admin address.
const Path = "/console/"

// policy lets the page run its own files and call its own origin, and nothing else. With no Trusted
// Types policy allowed, no string can become markup.
const policy = "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; " +
	"base-uri 'none'; form-action 'none'; frame-ancestors 'none'; require-trusted-types-for 'script'; trusted-types 'none'"

//go:embed web
var embedded embed.FS

// Handler serves the requests under [Path].
func Handler() http.Handler {
	files, _ := fs.Sub(embedded, "web") // The name is valid.
	tag, serve := digest(files), http.StripPrefix(Path, http.FileServerFS(files))
	return http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		header := w.Header()
		header.Set("Content-Security-Policy", policy)
		header.Set("Cross-Origin-Opener-Policy", "same-origin")
		header.Set("Cross-Origin-Resource-Policy", "same-origin")
		header.Set("Referrer-Policy", "no-referrer")
		header.Set("Cache-Control", "no-cache")
		header.Set("ETag", tag)
		serve.ServeHTTP(w, r)
	})
}

// Redirect leads to the console. Its target is relative, so that a proxy may add a prefix.
func Redirect(w http.ResponseWriter, _ *http.Request) {
	w.Header().Set("Location", "."+Path)
	w.WriteHeader(http.StatusFound)
}

// digest is one ETag for all files, since embedded ones have no times. Reading them cannot fail.
func digest(files fs.FS) string {
	sum := sha256.New()
	_ = fs.WalkDir(files, ".", func(name string, _ fs.DirEntry, _ error) error {
		content, _ := fs.ReadFile(files, name)
		sum.Write(content)
		return nil
	})
	return fmt.Sprintf(`"%.12x"`, sum.Sum(nil))
}

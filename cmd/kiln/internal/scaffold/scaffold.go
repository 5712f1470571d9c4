// Package scaffold writes new plugins.
package scaffold

import (
	"bytes"
	"embed"
	"errors"
	"fmt"
	"io/fs"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/sdk"
	"github.com/kilnhost/kiln/tenants"
)

// templates has a folder for each language. The suffix .tmpl hides the files from Go's tools, and
// {{name}} in them stands for the plugin's name.
//
//go:embed all:templates
var templates embed.FS

// sdkCopy is an SDK's files, and the folder of a new plugin that they go into.
type sdkCopy struct {
	folder string
	files  fs.FS
}

// languages has an entry for each folder of templates. Another file may add one from its init.
var languages = map[string]sdkCopy{
	"go":   {"kiln-sdk/sdk/go", sdk.Go},
	"rust": {"kiln-sdk", sdk.Rust},
	"c":    {"kiln-sdk", sdk.C},
}

// Languages lists what Write has a template for.
func Languages() string { return strings.Join(slices.Sorted(maps.Keys(languages)), ", ") }

// Write makes a plugin in a folder that is new or empty, and returns its name. The SDK is copied
// into it, so it builds with no network.
func Write(folder, language string) (name string, err error) {
	kit, ok := languages[language]
	if !ok {
		return "", fmt.Errorf("there is no template for --lang %s; use one of %s, or deploy any WASI program with a kiln.toml", language, Languages())
	}
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return "", err
	}
	name = filepath.Base(absolute)
	if err := tenants.CheckName("a plugin is named after its folder, and the", name); err != nil {
		return "", err
	}
	if entries, err := os.ReadDir(folder); len(entries) > 0 {
		return "", fmt.Errorf("%s is not empty; choose a new folder", folder)
	} else if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return "", err
	}
	if err := expand(folder, "templates/"+language, name); err != nil {
		return "", err
	}
	return name, os.CopyFS(filepath.Join(folder, kit.folder), kit.files)
}

func expand(folder, template, name string) error {
	return fs.WalkDir(templates, template, func(path string, entry fs.DirEntry, err error) error {
		if err != nil {
			return err
		}
		target := filepath.Join(folder, strings.TrimSuffix(strings.TrimPrefix(path, template), ".tmpl"))
		if entry.IsDir() {
			return os.MkdirAll(target, 0o777)
		}
		content, err := templates.ReadFile(path)
		if err != nil {
			return err
		}
		return os.WriteFile(target, bytes.ReplaceAll(content, []byte("{{name}}"), []byte(name)), 0o666)
	})
}

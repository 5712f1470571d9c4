// Package build turns a plugin's folder into an upload.
package build

import (
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"os/exec"
	"runtime"

	"github.com/kilnhost/kiln/internal/bundle"
	"github.com/kilnhost/kiln/plugins"
)

// Plugin reads the manifest in folder, runs its build command if run is set, and gathers the files,
// with the bundle of a script. The command's output goes to progress.
func Plugin(ctx context.Context, folder string, run bool, progress io.Writer) (*plugins.Upload, error) {
	if info, err := os.Stat(folder); err == nil && !info.IsDir() {
		return nil, fmt.Errorf("%s is a file; name the folder that holds %s", folder, plugins.ManifestName)
	}
	files := os.DirFS(folder)
	source, err := fs.ReadFile(files, plugins.ManifestName)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, fmt.Errorf("there is no %s in %s; name a plugin's folder, or make one with `kiln new`", plugins.ManifestName, folder)
	} else if err != nil {
		return nil, err
	}
	manifest, err := plugins.ParseManifest(source)
	if err != nil {
		return nil, err
	}
	if run && manifest.Build != "" {
		fmt.Fprintf(progress, "Building %s\n", manifest.Name)
		cmd := shell(ctx, manifest.Build)
		cmd.Dir, cmd.Stdout, cmd.Stderr = folder, progress, progress
		cmd.Env = append(cmd.Environ(), "GOOS=wasip1", "GOARCH=wasm")
		if err := cmd.Run(); err != nil {
			return nil, fmt.Errorf("the build command `%s` failed: %w", manifest.Build, err)
		}
	}
	upload, err := plugins.Load(files)
	if err == nil && manifest.IsScript() {
		upload.Files[plugins.BundleName], err = bundle.Folder(folder, manifest.Module)
	}
	return upload, err
}

func shell(ctx context.Context, command string) *exec.Cmd {
	if runtime.GOOS == "windows" {
		return exec.CommandContext(ctx, "cmd", "/C", command)
	}
	return exec.CommandContext(ctx, "sh", "-c", command)
}

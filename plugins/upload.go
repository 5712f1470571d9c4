package plugins

import (
	"errors"
	"fmt"
	"io"
	"io/fs"
	"maps"
	"mime/multipart"
	"slices"

	"github.com/kilnhost/kiln/primitives/fault"
)

// The bounds of an upload.
const (
	MaxFileBytes   = 64 << 20
	MaxUploadBytes = 80 << 20
	MaxFiles       = 1000
)

// Upload is a manifest with the files that it needs. Over HTTP it is a multipart form in which each
// field is named after its file.
type Upload struct {
	Manifest *Manifest
	// Source is the kiln.toml as written.
	Source []byte
	Files  map[string][]byte
}

// Load gathers an upload from a plugin's folder, after its module is built.
func Load(folder fs.FS) (*Upload, error) {
	source, err := readFile(folder, ManifestName)
	if err != nil {
		return nil, err
	}
	manifest, err := ParseManifest(source)
	if err != nil {
		return nil, err
	}
	module, err := readFile(folder, manifest.Module)
	if errors.Is(err, fs.ErrNotExist) && manifest.IsScript() && manifest.Build == "" {
		return nil, invalid("module %q does not exist; name the script that exports the handlers, by its path from %s", manifest.Module, ManifestName)
	} else if errors.Is(err, fs.ErrNotExist) {
		return nil, invalid("module %q does not exist; build it first, or set build to the command that does", manifest.Module)
	} else if err != nil {
		return nil, err
	}
	files := map[string][]byte{manifest.Module: module}
	if err := loadMigrations(folder, files); err != nil {
		return nil, err
	}
	return &Upload{Manifest: manifest, Source: source, Files: files}, nil
}

func readFile(folder fs.FS, name string) ([]byte, error) {
	if info, err := fs.Stat(folder, name); err == nil && info.Size() > MaxFileBytes {
		return nil, tooLarge(name)
	}
	return fs.ReadFile(folder, name)
}

func tooLarge(name string) error {
	return fault.New(fault.Limit, "%s is larger than the limit of %s; build it without debug information",
		name, Size(MaxFileBytes))
}

// WriteForm writes the upload's fields and closes the form.
func (u *Upload) WriteForm(form *multipart.Writer) error {
	files := maps.Clone(u.Files)
	if files == nil {
		files = map[string][]byte{}
	}
	files[ManifestName] = u.Source
	for _, name := range slices.Sorted(maps.Keys(files)) {
		part, err := form.CreateFormFile(name, name)
		if err != nil {
			return err
		}
		if _, err := part.Write(files[name]); err != nil {
			return err
		}
	}
	return form.Close()
}

// ReadForm reads an upload, and stops at the first file that is past a bound.
func ReadForm(form *multipart.Reader) (*Upload, error) {
	files, err := readParts(form)
	if err != nil {
		return nil, err
	}
	source, ok := files[ManifestName]
	if !ok {
		return nil, fault.New(fault.Invalid, "the upload has no field named %s", ManifestName)
	}
	delete(files, ManifestName)
	manifest, err := ParseManifest(source)
	if err != nil {
		return nil, err
	}
	if _, ok := files[manifest.Module]; !ok {
		return nil, invalid("module %q is not in the upload; send it as a field of that name", manifest.Module)
	}
	return &Upload{Manifest: manifest, Source: source, Files: files}, nil
}

func readParts(form *multipart.Reader) (map[string][]byte, error) {
	files := map[string][]byte{}
	for room := MaxUploadBytes; ; {
		part, err := form.NextPart()
		if err == io.EOF { //nolint:errorlint // A wrapped EOF is a form that broke off.
			return files, nil
		} else if err != nil {
			return nil, brokenForm(err)
		}
		name := part.FormName()
		if _, twice := files[name]; twice || !fs.ValidPath(name) {
			return nil, fault.New(fault.Invalid, "field %.80q of the upload must be a relative path, given once", name)
		}
		if len(files) == MaxFiles {
			return nil, fault.New(fault.Limit, "the upload has more than %d files", MaxFiles)
		}
		content, err := io.ReadAll(io.LimitReader(part, int64(min(room, MaxFileBytes))+1))
		switch {
		case err != nil:
			return nil, brokenForm(fmt.Errorf("%s: %w", name, err))
		case len(content) > MaxFileBytes:
			return nil, tooLarge(name)
		case len(content) > room:
			return nil, fault.New(fault.Limit, "the upload is larger than the limit of %s", Size(MaxUploadBytes))
		}
		files[name] = content
		room -= len(content)
	}
}

func brokenForm(err error) error {
	return fault.New(fault.Invalid, "the upload broke off or is not a multipart form: %v", err)
}

package main

import (
	"bytes"
	"errors"
	"fmt"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/pelletier/go-toml/v2"

	"github.com/kilnhost/kiln/host"
	"github.com/kilnhost/kiln/internal/tomltext"
	"github.com/kilnhost/kiln/primitives/wire"
)

// listedExtension is one table of the file that --extensions names.
type listedExtension struct {
	Path    string            `toml:"path"`
	SHA256  string            `toml:"sha256"`
	Args    []string          `toml:"args"`
	Env     map[string]string `toml:"env"`
	PassEnv []string          `toml:"pass_env"`
	Timeout wire.Duration     `toml:"timeout"`
}

// maxExtensionsBytes bounds the file that lists extensions.
const maxExtensionsBytes = 1 << 20

func readExtensions(file string) (extensions []host.Extension, err error) {
	if file == "" {
		return nil, nil
	}
	source, err := readText(file, maxExtensionsBytes)
	if err != nil {
		return nil, err
	}
	var tables map[string]listedExtension
	err = toml.NewDecoder(bytes.NewReader(source)).DisallowUnknownFields().Decode(&tables)
	if strict, ok := errors.AsType[*toml.StrictMissingError](err); ok {
		return nil, fmt.Errorf("%s: unknown key %q; an extension has path, sha256, args, env, pass_env and timeout", file, strings.Join(strict.Errors[0].Key(), "."))
	} else if malformed, ok := errors.AsType[*toml.DecodeError](err); ok {
		line, _ := malformed.Position()
		return nil, fmt.Errorf("%s line %d: %s", file, line, tomltext.Explain(malformed, source))
	} else if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	for _, name := range slices.Sorted(maps.Keys(tables)) {
		extension, err := tables[name].extension(name, filepath.Dir(file))
		if err != nil {
			return nil, fmt.Errorf("%s: [%s] %w", file, name, err)
		}
		extensions = append(extensions, extension)
	}
	return extensions, nil
}

func (l listedExtension) extension(name, folder string) (host.Extension, error) {
	e := host.Extension{Name: name, Path: l.Path, SHA256: l.SHA256, Args: l.Args, Timeout: l.Timeout.Std()}
	switch {
	case e.Path == "":
		return e, errors.New("has no path")
	case e.Timeout != 0 && e.Timeout < time.Millisecond: // A bare number is read as nanoseconds.
		return e, fmt.Errorf(`has a timeout of %s; write a unit, as in "30s"`, e.Timeout)
	case !filepath.IsAbs(e.Path):
		e.Path = filepath.Join(folder, e.Path)
	}
	for _, variable := range slices.Sorted(maps.Keys(l.Env)) {
		e.Env = append(e.Env, variable+"="+l.Env[variable])
	}
	for _, variable := range l.PassEnv {
		value, set := os.LookupEnv(variable)
		if !set {
			return e, fmt.Errorf("passes on %s, which is not set", variable)
		}
		e.Env = append(e.Env, variable+"="+value)
	}
	return e, nil
}

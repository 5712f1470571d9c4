// Package bundle joins JavaScript and TypeScript files into one module, with esbuild.
package bundle

import (
	"bytes"
	"encoding/base64"
	"encoding/json"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/evanw/esbuild/pkg/api"

	"github.com/kilnhost/kiln/plugins"
	"github.com/kilnhost/kiln/primitives/fault"
)

const (
	// mapComment starts the last line of a bundle, which holds its source map.
	mapComment = "\n//# sourceMappingURL=data:application/json;base64,"
	maxErrors  = 10
	output     = "bundle.js"
)

var loaders = map[string]api.Loader{
	".js": api.LoaderJS, ".mjs": api.LoaderJS, ".cjs": api.LoaderJS, ".jsx": api.LoaderJSX,
	".ts": api.LoaderTS, ".mts": api.LoaderTS, ".cts": api.LoaderTS, ".tsx": api.LoaderTSX,
	".json": api.LoaderJSON, ".txt": api.LoaderText, ".html": api.LoaderText, ".sql": api.LoaderText,
}

// hostModule leaves the import of "kiln" for the engine to satisfy, whatever a tsconfig.json says of it.
var hostModule = api.Plugin{Name: "kiln", Setup: func(build api.PluginBuild) {
	build.OnResolve(api.OnResolveOptions{Filter: `^kiln$`}, func(args api.OnResolveArgs) (api.OnResolveResult, error) {
		return api.OnResolveResult{Path: args.Path, External: true}, nil
	})
}}

// Folder bundles a module on disk with what it imports, packages in node_modules included.
func Folder(folder, entry string) ([]byte, error) {
	absolute, err := filepath.Abs(folder)
	if err != nil {
		return nil, err
	}
	return build(absolute, entry)
}

func build(folder, entry string, extra ...api.Plugin) ([]byte, error) {
	result := api.Build(api.BuildOptions{
		AbsWorkingDir: folder, EntryPoints: []string{"./" + entry}, Outfile: output, Bundle: true,
		Format: api.FormatESModule, Target: api.ES2023, Platform: api.PlatformBrowser, Conditions: []string{"worker", "module"},
		Define:    map[string]string{"process.env.NODE_ENV": `"production"`},
		Sourcemap: api.SourceMapExternal, SourcesContent: api.SourcesContentExclude,
		Loader: loaders, Plugins: append([]api.Plugin{hostModule}, extra...),
	})
	if len(result.Errors) > 0 {
		return nil, fault.New(fault.Invalid, "%s", describe(result.Errors))
	}
	var code []byte
	var sourceMap struct {
		Version  int      `json:"version"`
		Sources  []string `json:"sources"`
		Mappings string   `json:"mappings"`
	}
	for _, file := range result.OutputFiles {
		switch filepath.Base(file.Path) {
		case output:
			code = file.Contents
		case output + ".map":
			if err := json.Unmarshal(file.Contents, &sourceMap); err != nil {
				return nil, err
			}
		}
	}
	for i, source := range sourceMap.Sources {
		sourceMap.Sources[i] = strings.TrimPrefix(source, namespace+":")
	}
	encoded, err := json.Marshal(sourceMap)
	code = base64.StdEncoding.AppendEncode(append(code, mapComment...), encoded)
	if len(code) > plugins.MaxFileBytes {
		return nil, fault.New(fault.Limit, "the bundle of %s is larger than the limit of %s; import less", entry, plugins.Size(plugins.MaxFileBytes))
	}
	return code, err
}

// describe gives each error a line that starts with file:line:column.
func describe(messages []api.Message) string {
	var lines []string
	for _, m := range messages[:min(len(messages), maxErrors)] {
		line := fmt.Sprintf("%.300s", m.Text)
		if at := m.Location; at != nil {
			column := len([]rune(strings.TrimPrefix(at.LineText[:min(at.Column, len(at.LineText))], "\uFEFF")))
			line = fmt.Sprintf("%s:%d:%d: %s", path.Clean(strings.TrimPrefix(at.File, namespace+":")), at.Line, column+1, line)
		}
		if slices.ContainsFunc(m.Notes, func(n api.Note) bool { return strings.Contains(n.Text, "built into node") }) {
			line += "; Kiln has none of Node's modules"
		} else if strings.HasPrefix(m.Text, "Could not resolve") && !strings.Contains(m.Text, `".`) {
			line += "; if it is a package, run npm install"
		}
		lines = append(lines, line)
	}
	if more := len(messages) - maxErrors; more > 0 {
		lines = append(lines, fmt.Sprintf("and %d more", more))
	}
	return strings.Join(lines, "\n")
}

// Split takes a bundle apart. The source map is JSON, or nil if there is none that can be read.
func Split(bundle []byte) (code, sourceMap []byte) {
	at := bytes.LastIndex(bundle, []byte(mapComment))
	if at < 0 {
		return bundle, nil
	}
	sourceMap, err := base64.StdEncoding.AppendDecode(nil, bundle[at+len(mapComment):])
	if err != nil || !json.Valid(sourceMap) {
		return bundle, nil
	}
	return bundle[:at], sourceMap
}

package bundle

import (
	"fmt"
	"path"
	"regexp"
	"strings"
	"unicode/utf8"

	"github.com/evanw/esbuild/pkg/api"
)

// namespace tells esbuild that a path is not on disk.
const namespace = "source"

var mapPragma = regexp.MustCompile(`([#@]) sourceMappingURL`)

// files are sources by their paths.
type files map[string][]byte

// Files bundles a module from the given files. It reads nothing else, whatever they say.
func Files(sources map[string][]byte, entry string) ([]byte, error) {
	return build("", entry, api.Plugin{Name: namespace, Setup: func(build api.PluginBuild) {
		build.OnResolve(api.OnResolveOptions{Filter: ".*"}, files(sources).resolve)
		build.OnLoad(api.OnLoadOptions{Filter: ".*"}, files(sources).load)
	}})
}

func (f files) resolve(args api.OnResolveArgs) (api.OnResolveResult, error) {
	if first, _, _ := strings.Cut(args.Path, "/"); first != "." && first != ".." {
		return api.OnResolveResult{}, fmt.Errorf(`%q is not a relative path; an upload of sources can import only its own files and "kiln", and "kiln deploy" bundles packages`, args.Path)
	}
	name := path.Join(path.Dir(args.Importer), args.Path)
	// TypeScript imports x.ts by the name x.js.
	candidates := []string{name, strings.TrimSuffix(name, path.Ext(name)) + strings.Replace(path.Ext(name), "js", "ts", 1)}
	for _, stem := range []string{name, path.Join(name, "index")} {
		for _, extension := range []string{".tsx", ".ts", ".jsx", ".js", ".json"} {
			candidates = append(candidates, stem+extension)
		}
	}
	for _, candidate := range candidates {
		if _, ok := f[candidate]; ok {
			return api.OnResolveResult{Path: candidate, Namespace: namespace}, nil
		}
	}
	return api.OnResolveResult{}, fmt.Errorf("%q is not in the upload", args.Path)
}

func (f files) load(args api.OnLoadArgs) (api.OnLoadResult, error) {
	loader, known := loaders[path.Ext(args.Path)]
	if !known {
		return api.OnLoadResult{}, fmt.Errorf("%s cannot be imported; only JavaScript, TypeScript, .json, .txt, .html and .sql files can", args.Path)
	}
	content := f[args.Path]
	if !utf8.Valid(content) {
		return api.OnLoadResult{}, fmt.Errorf("%s is not UTF-8; save it in that encoding", args.Path)
	}
	if loader != api.LoaderText && loader != api.LoaderJSON {
		// esbuild would read the file that such a comment names. In a literal the escape means the same.
		content = mapPragma.ReplaceAll(content, []byte(`$1\x20sourceMappingURL`))
	}
	text := string(content)
	return api.OnLoadResult{Contents: &text, Loader: loader}, nil
}

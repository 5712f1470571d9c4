package api

import (
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

const introduction = `Every request needs a bearer token with at least the role in its route's x-role.

- Bytes are a string, or {"base64": "…"} if they are not UTF-8. Durations are text, such as "90s".
- A list returns a cursor while there is more. Send it back for the next page.
- An unknown field is refused. An error has a code, a message, and whether to repeat the request.
- A miss, a lost compare-and-swap and a duplicate are results, not errors.`

// document configures Huma, which serves the OpenAPI document at /openapi.json and /openapi.yaml.
func document(version string) huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.Bytes](), reflect.TypeFor[bytesSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[fault.Error](), reflect.TypeFor[fault.Body]())

	config := huma.DefaultConfig("Kiln", version)
	config.Info.Description = introduction
	config.Components.Schemas = schemas
	config.Components.SecuritySchemes = map[string]*huma.SecurityScheme{"token": {Type: "http", Scheme: "bearer"}}
	config.Transformers = []huma.Transformer{restateErrors}
	// The default docs page loads scripts from another site, and the default hook adds a field to bodies.
	config.DocsPath, config.SchemasPath, config.CreateHooks = "", "", nil
	return config
}

// schemaName starts with the type's package, since many primitives have a GetRequest.
func schemaName(t reflect.Type, hint string) string {
	name := huma.DefaultSchemaNamer(t, hint)
	for t.Kind() == reflect.Pointer {
		t = t.Elem()
	}
	pkg := path.Base(t.PkgPath())
	if t.Name() == "" || pkg == "api" {
		return name
	}
	return strings.ToUpper(pkg[:1]) + pkg[1:] + name
}

// bytesSchema describes [wire.Bytes].
type bytesSchema []byte

func (bytesSchema) Schema(huma.Registry) *huma.Schema {
	encoded := &huma.Schema{
		Type: huma.TypeObject, Required: []string{"base64"}, AdditionalProperties: false,
		Properties: map[string]*huma.Schema{"base64": {Type: huma.TypeString, ContentEncoding: "base64"}},
	}
	return &huma.Schema{Description: "Text, or any bytes in base64.", AnyOf: []*huma.Schema{{Type: huma.TypeString}, encoded}}
}

package api

import (
	"path"
	"reflect"
	"strings"

	"github.com/danielgtaylor/huma/v2"

	"github.com/kilnhost/kiln/primitives/fault"
	"github.com/kilnhost/kiln/primitives/wire"
)

// document configures Huma, which serves the OpenAPI document at /openapi.json and /openapi.yaml.
func document(version string) huma.Config {
	schemas := huma.NewMapRegistry("#/components/schemas/", schemaName)
	schemas.RegisterTypeAlias(reflect.TypeFor[wire.Bytes](), reflect.TypeFor[bytesSchema]())
	schemas.RegisterTypeAlias(reflect.TypeFor[fault.Error](), reflect.TypeFor[fault.Body]())

	config := huma.DefaultConfig("Kiln", version)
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

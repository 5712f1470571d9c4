package api

import (
	"fmt"
	"reflect"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/tenants"
)

// nameFields are the only fields of requests and results that reach the audit log, with their keys there.
var nameFields = map[string]string{
	"Name": "name", "Plugin": "plugin", "Number": "version", "Queue": "queue", "Stream": "stream", "Group": "group", "ID": "id", "Role": "role",
}

func clip(name string) string { return fmt.Sprintf("%.256s", name) }

// addNames finds the names in an input or a result: its own, its body's, and those of a batch's items.
func addNames(target map[string]string, value any) {
	if patch, ok := value.(tenants.Patch); ok {
		target["settings"] = clip(strings.Join(patchKeys(patch), ","))
		return
	}
	v := reflect.Indirect(reflect.ValueOf(value))
	if v.Kind() != reflect.Struct {
		return
	}
	for field, inner := range v.Fields() {
		switch key := nameFields[field.Name]; {
		case !field.IsExported() || inner.IsZero():
		case field.Anonymous || field.Name == "Body":
			addNames(target, inner.Interface())
		case field.Name == "Items" && inner.Kind() == reflect.Slice:
			var names []string
			for _, item := range inner.Seq2() {
				one := map[string]string{}
				addNames(one, item.Interface())
				names = append(names, one["name"])
			}
			target["name"] = clip(strings.Join(names, ","))
		case key != "" && (inner.Kind() == reflect.String || inner.CanInt()):
			target[key] = clip(fmt.Sprint(inner.Interface()))
		}
	}
}

func patchKeys(patch tenants.Patch) (keys []string) {
	for key, value := range patch {
		group, _ := value.(map[string]any)
		for name := range group {
			keys = append(keys, key+"."+name)
		}
		if group == nil {
			keys = append(keys, key)
		}
	}
	slices.Sort(keys)
	return keys
}

package client

import (
	"reflect"
	"strings"
	"unicode/utf8"

	"github.com/kilnhost/kiln/primitives/fault"
)

// checkText refuses a request with a string that is not UTF-8. Encoding it as JSON would replace the
// bad bytes, and two different keys would silently become one.
func checkText(request any) error { return checkValue(reflect.ValueOf(request), "request") }

func checkValue(v reflect.Value, field string) (err error) {
	switch v.Kind() {
	case reflect.String:
		if !utf8.ValidString(v.String()) {
			return fault.New(fault.Invalid, "%s %.80q is not UTF-8", field, v.String())
		}
	case reflect.Pointer:
		return checkValue(v.Elem(), field)
	case reflect.Struct:
		for i := 0; i < v.NumField() && err == nil; i++ {
			if f := v.Type().Field(i); f.IsExported() {
				name, _, _ := strings.Cut(f.Tag.Get("json"), ",")
				err = checkValue(v.Field(i), name)
			}
		}
	case reflect.Slice:
		for i := 0; v.Type().Elem().Kind() != reflect.Uint8 && i < v.Len() && err == nil; i++ {
			err = checkValue(v.Index(i), field)
		}
	case reflect.Map:
		for entries := v.MapRange(); err == nil && entries.Next(); {
			if err = checkValue(entries.Key(), field); err == nil {
				err = checkValue(entries.Value(), field)
			}
		}
	}
	return err
}

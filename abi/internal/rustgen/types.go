package rustgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/kilnhost/kiln/abi/internal/canon"
	"github.com/kilnhost/kiln/abi/internal/source"
	"github.com/kilnhost/kiln/abi/internal/wit"
)

var primitives = map[wit.Kind]string{
	wit.Bool: "bool", wit.U8: "u8", wit.U16: "u16", wit.U32: "u32", wit.U64: "u64", wit.S8: "i8", wit.S16: "i16",
	wit.S32: "i32", wit.S64: "i64", wit.F32: "f32", wit.F64: "f64", wit.String: "String",
}

// native has the aliases that Rust has better types for.
var native = map[string]string{"duration": "std::time::Duration", "instant": "crate::Timestamp"}

var keywords = strings.Fields(`abstract as async await become box break const continue do dyn else enum extern false final fn for
	gen if impl in let loop macro match mod move mut override priv pub ref return static struct trait true try type typeof
	unsafe unsized use virtual where while yield`)

func ident(name string) string {
	if slices.Contains(keywords, name) {
		return "r#" + name
	}
	return source.Snake(name)
}

func camel(name string) (joined string) {
	for word := range strings.SplitSeq(name, "-") {
		joined += strings.ToUpper(word[:1]) + word[1:]
	}
	return joined
}

func isBytes(t *wit.Type) bool { return t.Kind == wit.List && t.Elem.Kind == wit.U8 }

// owned returns the type of a field or a result.
func (m module) owned(t *wit.Type) string {
	switch {
	case t == nil:
		return "()"
	case t.Kind == wit.Alias && native[t.Name] != "":
		return native[t.Name]
	case t.Owner == m.owner:
		return camel(t.Name)
	case t.Owner != nil:
		return "crate::" + ident(t.Owner.Name) + "::" + camel(t.Name)
	case t.Kind == wit.List:
		return "Vec<" + m.owned(t.Elem) + ">"
	case t.Kind == wit.Option:
		return "Option<" + m.owned(t.Members[1].Type) + ">"
	case t.Kind == wit.Result:
		return "Result<" + m.owned(t.Members[0].Type) + ", " + m.owned(t.Members[1].Type) + ">"
	}
	return primitives[t.Kind]
}

// borrowed returns the type of a parameter.
func (m module) borrowed(t *wit.Type) string {
	if isBytes(t) {
		return "impl AsRef<[u8]>"
	}
	return m.reference(t)
}

func (m module) reference(t *wit.Type) string {
	switch u := t.Underlying(); {
	case u.Kind == wit.String:
		return "&str"
	case u.Kind == wit.List && u.Elem.Kind == wit.String:
		return "&[&str]"
	case u.Kind == wit.List:
		return "&[" + m.owned(u.Elem) + "]"
	case u.Kind == wit.Option:
		return "Option<" + m.reference(u.Members[1].Type) + ">"
	case u.Kind == wit.Record, u.Kind == wit.Variant:
		return "&" + m.owned(t)
	}
	return m.owned(t)
}

// hasDefault reports whether t has a value that its zero bytes stand for, without a payload to choose.
func hasDefault(t *wit.Type) bool {
	if t = t.Underlying(); t.Kind == wit.Record {
		return !slices.ContainsFunc(t.Parts(), func(field *wit.Type) bool { return !hasDefault(field) })
	}
	return t.Kind != wit.Result && (t.Kind != wit.Variant || t.Members[0].Type == nil)
}

func (m module) declare(t *wit.Type) {
	if t.Kind == wit.Alias && native[t.Name] != "" {
		return
	}
	m.Line("")
	m.Doc(t.Doc)
	if t.Kind == wit.Alias {
		m.Line("pub type %s = %s;", camel(t.Name), m.owned(t.Elem))
		return
	}
	derives := "Clone, Debug, PartialEq"
	if t.Kind == wit.Enum {
		derives += ", Copy, Eq, Hash"
	}
	if hasDefault(t) {
		derives += ", Default"
	}
	m.Line("#[derive(%s)]", derives)
	layout := canon.LayoutOf(t)
	shape := fmt.Sprintf("%s, size %d, align %d", camel(t.Name), layout.Size, layout.Align)
	if t.Kind == wit.Record {
		m.Line("record!(%s; %s);", shape, m.fields(t, layout))
	} else {
		m.Line("variant!(%s, tag u%d; %s);", shape, 8*layout.Tag, m.cases(t))
	}
}

// fields writes a struct, and returns each field's name, offset and first core value.
func (m module) fields(t *wit.Type, layout canon.Layout) string {
	var places []string
	slot := 0
	m.Line("pub struct %s {", camel(t.Name))
	for n, field := range t.Members {
		m.Doc(field.Doc)
		m.Line("pub %s: %s,", ident(field.Name), m.owned(field.Type))
		places = append(places, fmt.Sprint(ident(field.Name), " ", layout.Offsets[n], " ", slot))
		slot += len(canon.Flatten(field.Type))
	}
	m.Line("}")
	return strings.Join(places, ", ")
}

// cases writes an enum, and returns each case's discriminant and pattern.
func (m module) cases(t *wit.Type) string {
	var patterns []string
	m.Line("pub enum %s {", camel(t.Name))
	for n, c := range t.Members {
		m.Doc(c.Doc)
		if n == 0 && hasDefault(t) {
			m.Line("#[default]")
		}
		payload, binding := "", ""
		if c.Type != nil {
			payload, binding = "("+m.owned(c.Type)+")", "(value)"
		}
		m.Line("%s%s,", camel(c.Name), payload)
		patterns = append(patterns, fmt.Sprint(n, " ", camel(c.Name), binding))
	}
	m.Line("}")
	return strings.Join(patterns, ", ")
}

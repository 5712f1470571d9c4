// Package wit parses the subset of WIT, the Component Model's interface language, that Kiln's
// contract is written in: records, variants, enums, options, results, lists, strings and numbers.
//
// The model that it returns is resolved and free of cycles, and says nothing of any target language.
package wit

// Package is one WIT package, gathered from all of its files.
type Package struct {
	// Name is the namespace and name, such as "kiln:host".
	Name    string
	Version string
	// Interfaces and Worlds are in the order of their files' names.
	Interfaces []*Interface
	Worlds     []*World
}

// World returns the named world, or nil.
func (p *Package) World(name string) *World {
	for _, w := range p.Worlds {
		if w.Name == name {
			return w
		}
	}
	return nil
}

// World is what a guest may import and export.
type World struct {
	Name    string
	Imports []*Interface
	Exports []*Interface
}

// Interface is a named group of types and functions.
type Interface struct {
	Package *Package
	Name    string
	Doc     string
	// Types holds the types declared here, and not those that it uses from elsewhere.
	Types []*Type
	Funcs []*Func
}

// ID returns the interface's full name, such as "kiln:host/kv@1.0.0".
func (i *Interface) ID() string {
	return i.Package.Name + "/" + i.Name + "@" + i.Package.Version
}

// Func is a function of an interface.
type Func struct {
	Owner  *Interface
	Name   string
	Doc    string
	Params []Member
	// Result is nil for a function that returns nothing.
	Result *Type
}

// Kind tells the sorts of type apart.
type Kind int

// The kinds. Those up to String have no members.
const (
	Bool Kind = iota
	U8
	U16
	U32
	U64
	S8
	S16
	S32
	S64
	F32
	F64
	String
	List
	Record
	Variant
	Enum
	Option
	Result
	Alias
)

var primitives = map[string]Kind{
	"bool": Bool, "u8": U8, "u16": U16, "u32": U32, "u64": U64,
	"s8": S8, "s16": S16, "s32": S32, "s64": S64, "f32": F32, "f64": F64, "string": String,
}

// Type is a WIT type. Every use of a declared type shares one Type.
type Type struct {
	Kind Kind
	// Name, Owner and Doc are set for a declared type: a record, variant, enum or alias.
	Name  string
	Owner *Interface
	Doc   string
	// Elem is a list's element, or what an alias stands for.
	Elem *Type
	// Members are a record's fields, or the cases of a variant, an enum, an option (none, some) or a
	// result (ok, err).
	Members []Member
}

// Underlying returns t with aliases removed.
func (t *Type) Underlying() *Type {
	for t.Kind == Alias {
		t = t.Elem
	}
	return t
}

// HasCases reports whether a value of t is a discriminant and, for some cases, a payload.
func (t *Type) HasCases() bool {
	return t.Kind == Variant || t.Kind == Enum || t.Kind == Option || t.Kind == Result
}

// Parts returns the types that t is directly made of.
func (t *Type) Parts() []*Type {
	if t.Elem != nil {
		return []*Type{t.Elem}
	}
	return TypesOf(t.Members)
}

// Member is a field, a case or a parameter.
type Member struct {
	Name string
	Doc  string
	// Type is nil for a case with no payload.
	Type *Type
}

// TypesOf returns the types of those members that have one.
func TypesOf(members []Member) []*Type {
	var types []*Type
	for _, m := range members {
		if m.Type != nil {
			types = append(types, m.Type)
		}
	}
	return types
}

package wit

import (
	"errors"
	"io/fs"
	"regexp"
	"slices"
	"strings"
)

// maxNesting bounds how deep one type expression may go.
const maxNesting = 16

var (
	identifier = regexp.MustCompile(`^[a-z][a-z0-9]*(-[a-z0-9]+)*$`)
	version    = regexp.MustCompile(`^\d+\.\d+\.\d+$`)

	// unsupported is the part of WIT that the subset leaves out.
	unsupported = strings.Fields("async borrow char constructor error-context flags future include map own resource static stream tuple")
	keywords    = strings.Fields("as enum export from func import interface list option package record result type use variant with world")
)

// Parse reads the *.wit files at the top of dir as one package. An error names the file and line.
func Parse(dir fs.FS) (*Package, error) {
	files, err := fs.Glob(dir, "*.wit")
	if err != nil {
		return nil, err
	}
	p := &parser{pkg: &Package{}, scopes: map[string]*scope{}, worlds: map[string]*worldDecl{}}
	for _, file := range files {
		source, err := fs.ReadFile(dir, file)
		if err != nil {
			return nil, err
		}
		if p.tokens, err = scan(file, string(source)); err != nil {
			return nil, err
		}
		if p.file(); p.err != nil {
			return nil, p.err
		}
	}
	if p.pkg.Name == "" {
		return nil, errors.New("no *.wit file declares the package: start one with a line such as `package kiln:host@1.0.0;`")
	}
	if err := p.resolve(); err != nil {
		return nil, err
	}
	return p.pkg, nil
}

// parser keeps its first error and from then on sees only the end of the file, so that every loop
// ends and no rule has to check.
type parser struct {
	tokens []token
	err    error
	pkg    *Package
	scopes map[string]*scope
	worlds map[string]*worldDecl
	// references are the uses of type names, to be resolved once every file is read.
	references []reference
}

func (p *parser) peek() token { return p.tokens[0] }

func (p *parser) next() token {
	t := p.peek()
	if len(p.tokens) > 1 {
		p.tokens = p.tokens[1:]
	}
	return t
}

func (p *parser) fail(at token, format string, args ...any) {
	if p.err == nil {
		p.err = at.errorf(format, args...)
	}
	p.tokens = p.tokens[len(p.tokens)-1:]
}

func (p *parser) accept(text string) bool {
	if p.peek().text != text {
		return false
	}
	p.next()
	return true
}

func (p *parser) expect(text string) {
	if !p.accept(text) {
		p.fail(p.peek(), "expected %q, found %s", text, p.peek())
	}
}

// until reports whether a block has another item, and consumes its closing mark if not.
func (p *parser) until(closing string) bool { return p.err == nil && !p.accept(closing) }

func (p *parser) name() token {
	t := p.next()
	_, primitive := primitives[t.text]
	switch {
	case slices.Contains(unsupported, t.text):
		p.fail(t, "%s is outside Kiln's subset of WIT; as a name, write %%%s", t, t.text)
	case primitive || slices.Contains(keywords, t.text):
		p.fail(t, "%s is a keyword; as a name, write %%%s", t, t.text)
	case !identifier.MatchString(strings.TrimPrefix(t.text, "%")):
		p.fail(t, "expected a name in lower-kebab-case, found %s", t)
	}
	t.text = strings.TrimPrefix(t.text, "%")
	return t
}

func (p *parser) file() {
	if p.accept("package") {
		p.packageName()
	}
	for p.until("") {
		switch t := p.next(); t.text {
		case "interface":
			p.interfaceDecl(t.doc)
		case "world":
			p.world()
		default:
			p.fail(t, `expected "interface" or "world", found %s`, t)
		}
	}
}

func (p *parser) packageName() {
	name := p.name().text
	p.expect(":")
	name += ":" + p.name().text
	p.expect("@")
	v := p.next()
	if !version.MatchString(v.text) {
		p.fail(v, "expected a version such as 1.0.0, found %s", v)
	}
	p.expect(";")
	if p.pkg.Name != "" && (p.pkg.Name != name || p.pkg.Version != v.text) {
		p.fail(v, "this file is in package %s@%s, and an earlier one in %s@%s", name, v.text, p.pkg.Name, p.pkg.Version)
	}
	p.pkg.Name, p.pkg.Version = name, v.text
}

func (p *parser) topLevelName() token {
	name := p.name()
	if p.scopes[name.text] != nil || p.worlds[name.text] != nil {
		p.fail(name, "%s is declared twice", name)
	}
	p.expect("{")
	return name
}

func (p *parser) world() {
	name := p.topLevelName()
	w := &worldDecl{World: &World{Name: name.text}}
	p.worlds[name.text] = w
	p.pkg.Worlds = append(p.pkg.Worlds, w.World)
	for p.until("}") {
		verb := p.next()
		if verb.text != "import" && verb.text != "export" {
			p.fail(verb, `expected "import" or "export", found %s`, verb)
		}
		w.items = append(w.items, worldItem{verb: verb.text, name: p.name()})
		p.expect(";")
	}
}

func (p *parser) interfaceDecl(doc string) {
	name := p.topLevelName()
	s := &scope{Interface: &Interface{Package: p.pkg, Name: name.text, Doc: doc}, names: map[string]declaration{}}
	p.scopes[name.text] = s
	p.pkg.Interfaces = append(p.pkg.Interfaces, s.Interface)
	for p.until("}") {
		switch p.peek().text {
		case "use":
			p.use(s)
		case "type":
			p.typeDecl(s, Alias)
		case "record":
			p.typeDecl(s, Record)
		case "variant":
			p.typeDecl(s, Variant)
		case "enum":
			p.typeDecl(s, Enum)
		default:
			p.funcDecl(s)
		}
	}
}

func (p *parser) declare(s *scope, d declaration) {
	if _, taken := s.names[d.name.text]; taken {
		p.fail(d.name, "%s is declared twice in interface %s", d.name, s.Name)
	}
	s.names[d.name.text] = d
}

func (p *parser) use(s *scope) {
	p.next()
	from := p.name()
	p.expect(".")
	p.expect("{")
	p.commaList("}", func() {
		name := p.name()
		p.declare(s, declaration{name: name, from: from.text})
		p.references = append(p.references, reference{scope: s, name: name, placeholder: &Type{}})
	})
	p.expect(";")
}

func (p *parser) commaList(closing string, item func()) {
	for p.until(closing) {
		item()
		if p.peek().text != closing {
			p.expect(",")
		}
	}
}

func (p *parser) typeDecl(s *scope, kind Kind) {
	doc := p.next().doc
	name := p.name()
	t := &Type{Kind: kind, Name: name.text, Owner: s.Interface, Doc: doc}
	p.declare(s, declaration{name: name, typ: t})
	s.Types = append(s.Types, t)
	if kind == Alias {
		p.expect("=")
		t.Elem = p.typeExpr(s, 0)
		p.expect(";")
		return
	}
	p.expect("{")
	if t.Members = p.members(s, kind, "}"); len(t.Members) == 0 {
		p.fail(name, "%s is empty; give it at least one member", name)
	}
}

// members parses fields, cases or, with the kind Record, parameters.
func (p *parser) members(s *scope, kind Kind, closing string) []Member {
	var members []Member
	p.commaList(closing, func() {
		name := p.name()
		if slices.ContainsFunc(members, func(m Member) bool { return m.Name == name.text }) {
			p.fail(name, "%s is declared twice", name)
		}
		m := Member{Name: name.text, Doc: name.doc}
		if kind == Record {
			p.expect(":")
			m.Type = p.typeExpr(s, 0)
		} else if kind == Variant && p.accept("(") {
			m.Type = p.typeExpr(s, 0)
			p.expect(")")
		}
		members = append(members, m)
	})
	return members
}

func (p *parser) funcDecl(s *scope) {
	name := p.name()
	p.declare(s, declaration{name: name})
	p.expect(":")
	p.expect("func")
	p.expect("(")
	f := &Func{Owner: s.Interface, Name: name.text, Doc: name.doc, Params: p.members(s, Record, ")")}
	if p.accept("->") {
		f.Result = p.typeExpr(s, 0)
	}
	p.expect(";")
	s.Funcs = append(s.Funcs, f)
}

func (p *parser) typeExpr(s *scope, depth int) *Type {
	if depth > maxNesting {
		p.fail(p.peek(), "the type nests more than %d deep", maxNesting)
	}
	if kind, ok := primitives[p.peek().text]; ok {
		p.next()
		return &Type{Kind: kind}
	}
	argument := func() *Type {
		p.expect("<")
		defer p.expect(">")
		return p.typeExpr(s, depth+1)
	}
	switch {
	case p.accept("list"):
		return &Type{Kind: List, Elem: argument()}
	case p.accept("option"):
		return &Type{Kind: Option, Members: []Member{{Name: "none"}, {Name: "some", Type: argument()}}}
	case p.accept("result"):
		return p.resultExpr(s, depth+1)
	}
	r := reference{scope: s, name: p.name(), placeholder: &Type{}}
	p.references = append(p.references, r)
	return r.placeholder
}

func (p *parser) resultExpr(s *scope, depth int) *Type {
	ok, failed := Member{Name: "ok"}, Member{Name: "err"}
	if p.accept("<") {
		if !p.accept("_") {
			ok.Type = p.typeExpr(s, depth)
		}
		if ok.Type == nil || p.peek().text == "," {
			p.expect(",")
			failed.Type = p.typeExpr(s, depth)
		}
		p.expect(">")
	}
	return &Type{Kind: Result, Members: []Member{ok, failed}}
}

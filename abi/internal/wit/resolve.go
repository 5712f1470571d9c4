package wit

import "slices"

// scope is an interface with the names that are visible in it.
type scope struct {
	*Interface
	names map[string]declaration
}

// declaration is a type, a use of another interface's type or, with neither set, a function.
type declaration struct {
	name token
	typ  *Type
	from string
}

// reference is a use of a type's name. The placeholder stands in until the name is resolved.
type reference struct {
	scope       *scope
	name        token
	placeholder *Type
}

type worldDecl struct {
	*World
	items []worldItem
}

type worldItem struct {
	verb string
	name token
}

func (p *parser) resolve() error {
	targets := map[*Type]*Type{}
	for _, r := range p.references {
		target, err := p.lookUp(r)
		if err != nil {
			return err
		}
		targets[r.placeholder] = target
	}
	finished := map[*Type]bool{}
	for _, i := range p.pkg.Interfaces {
		for _, t := range i.Types {
			link(&t, targets)
		}
		for _, f := range i.Funcs {
			link(&f.Result, targets)
			for n := range f.Params {
				link(&f.Params[n].Type, targets)
			}
		}
	}
	for _, i := range p.pkg.Interfaces {
		for _, t := range i.Types {
			if recurses(t, finished) {
				return p.scopes[i.Name].names[t.Name].name.errorf("type %q is recursive, which WIT does not allow", t.Name)
			}
		}
	}
	for _, w := range p.pkg.Worlds {
		if err := p.fill(p.worlds[w.Name]); err != nil {
			return err
		}
	}
	return nil
}

func (p *parser) lookUp(r reference) (*Type, error) {
	s := r.scope
	if from := s.names[r.name.text].from; from != "" {
		if s = p.scopes[from]; s == nil {
			return nil, r.name.errorf("there is no interface %q to use %s from", from, r.name)
		}
	}
	if t := s.names[r.name.text].typ; t != nil {
		return t, nil
	}
	return nil, r.name.errorf("interface %s declares no type %s; declare it, or `use` it from the interface that does", s.Name, r.name)
}

// link replaces the placeholders in and under *slot.
func link(slot **Type, targets map[*Type]*Type) {
	t := *slot
	if target, ok := targets[t]; ok {
		*slot = target
	} else if t != nil {
		link(&t.Elem, targets)
		for n := range t.Members {
			link(&t.Members[n].Type, targets)
		}
	}
}

// recurses searches for a cycle. A type is in finished, as false, while it is being searched.
func recurses(t *Type, finished map[*Type]bool) bool {
	if done, seen := finished[t]; seen {
		return !done
	}
	finished[t] = false
	for _, part := range t.Parts() {
		if recurses(part, finished) {
			return true
		}
	}
	finished[t] = true
	return false
}

func (p *parser) fill(w *worldDecl) error {
	for _, item := range w.items {
		name := item.name
		s := p.scopes[name.text]
		if s == nil {
			return name.errorf("there is no interface %s to %s", name, item.verb)
		}
		side := &w.Imports
		if item.verb == "export" {
			side = &w.Exports
		}
		if slices.Contains(*side, s.Interface) {
			return name.errorf("world %q has `%s %s` twice", w.Name, item.verb, name.text)
		}
		*side = append(*side, s.Interface)
	}
	return nil
}

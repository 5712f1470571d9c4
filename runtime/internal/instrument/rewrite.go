package instrument

import (
	"bytes"
	"fmt"
	"slices"
)

// vector is the entries of a section, encoded.
type vector struct {
	count uint32
	bytes []byte
}

// next counts an entry and returns the bytes to append it to.
func (v *vector) next() []byte {
	v.count++
	return v.bytes
}

func (v *vector) export(name string, kind byte, index uint32) {
	v.bytes = appendOp(appendSized(v.next(), name), kind, index)
}

func appendSection(out []byte, id byte, v vector) []byte {
	if v.count == 0 {
		return out
	}
	count := appendU32(nil, v.count)
	out = appendOp(out, id, uint32(len(count)+len(v.bytes)))
	return append(append(out, count...), v.bytes...)
}

// Rewrite checks the function bodies against their bounds and instruments them. Its errors are
// written for the module's author.
func (m *Module) Rewrite() (*Result, error) {
	j := &injector{module: m, body: body{module: m}, referenceOf: map[uint32]uint32{}}
	var code, traps vector
	var locals, remainders int64
	for i, source := range m.bodies {
		index := len(m.Imports) + i
		r := &reader{rest: source}
		j.body.decode(r, m.types[m.functions[index]])
		locals += int64(j.body.locals)
		r.atMost(locals, maxAllLocals, "or more locals in all its functions")
		remainders += j.body.countRemainders()
		r.atMost(remainders, maxRemainders, "or more remainder instructions")
		if r.err != nil {
			return nil, fmt.Errorf("in function %d: %w", index, r.err)
		}
		code.bytes = appendSized(code.next(), j.function())
	}
	code.bytes = appendSized(code.next(), j.refuelBody())
	traps = vector{count: code.count, bytes: bytes.Repeat([]byte{3, 0, opUnreachable, opEnd}, int(code.count))}

	before := m.appendDeclarations([]byte(header))
	before = appendSection(before, sectionGlobal, m.allGlobals(j.references))
	before = appendSection(before, sectionExport, m.allExports())
	before = appendSection(before, sectionElement, m.elements)
	var after []byte
	if m.dataCount > 0 {
		before = appendSection(before, sectionDataCount, vector{count: m.data.count})
		after = appendSection(after, sectionData, m.data)
	}
	after = m.appendNames(after)
	return &Result{
		Wasm:    slices.Concat(before, appendSection(nil, sectionCode, code), after),
		Outline: slices.Concat(before, appendSection(nil, sectionCode, traps), after),
		Data:    m.active,
	}, nil
}

// appendDeclarations writes the sections from types to memory.
func (m *Module) appendDeclarations(out []byte) []byte {
	var types, imports, functions, tables, memories vector
	for _, t := range m.types {
		types.bytes = appendSized(appendSized(append(types.next(), typeFunction), t.Params), t.Results)
	}
	plain := types.count
	types.bytes = append(types.next(), typeFunction, 0, 0)

	addImport := func(module, name string, t uint32) {
		imports.bytes = appendOp(appendSized(appendSized(imports.next(), module), name), kindFunction, t)
	}
	for i, imported := range m.Imports {
		addImport(imported.Module, imported.Name, m.functions[i])
	}
	addImport(TickModule, TickName, plain)

	for _, t := range m.functions[len(m.Imports):] {
		functions.bytes = appendU32(functions.next(), t)
	}
	functions.bytes = appendU32(functions.next(), plain)

	for _, t := range m.tables {
		tables.bytes = appendU32(appendU32(append(tables.next(), t.kind, 1), t.min), t.max)
	}
	// A module that declares no memory gets an empty one, which none of its code can name.
	memories.bytes = appendU32(append(memories.next(), 0), m.MinPages)

	out = appendSection(out, sectionType, types)
	out = appendSection(out, sectionImport, imports)
	out = appendSection(out, sectionFunction, functions)
	out = appendSection(out, sectionTable, tables)
	return appendSection(out, sectionMemory, memories)
}

func (m *Module) allGlobals(references []uint32) (v vector) {
	for _, g := range m.globals {
		var mutable byte
		if g.mutable {
			mutable = 1
		}
		v.bytes = append(append(v.next(), g.kind, mutable), g.init...)
	}
	for _, value := range [globalReferences]int32{globalFuel: Quantum} {
		v.bytes = append(appendI32(append(v.next(), typeI32, 1), value), opEnd)
	}
	for _, function := range references {
		v.bytes = append(appendOp(append(v.next(), typeFuncref, 0), opRefFunc, function), opEnd)
	}
	return v
}

func (m *Module) allExports() vector {
	v := vector{count: m.exports.count, bytes: slices.Clone(m.exports.bytes)}
	if m.HasStart {
		v.export(StartExport, kindFunction, m.moved(m.start))
	}
	v.export(TaintExport, kindGlobal, uint32(len(m.globals))+globalTaint)
	v.export(RefusedExport, kindGlobal, uint32(len(m.globals))+globalRefused)
	n := 0
	for i, g := range m.globals {
		if g.mutable && isNumeric(g.kind) {
			v.export(GlobalExport(n), kindGlobal, uint32(i))
			n++
		}
	}
	return v
}

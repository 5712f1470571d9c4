package instrument

import (
	"bytes"
	"errors"
	"fmt"
	"strings"
)

const header = "\x00asm\x01\x00\x00\x00"

// Section identifiers.
const (
	sectionCustom = iota
	sectionType
	sectionImport
	sectionFunction
	sectionTable
	sectionMemory
	sectionGlobal
	sectionExport
	sectionStart
	sectionElement
	sectionCode
	sectionData
	sectionDataCount
	sectionTag
)

// sectionOrder lists the sections in the order that they must have.
const sectionOrder = "\x01\x02\x03\x04\x05\x06\x07\x08\x09\x0c\x0a\x0b"

// Kinds of import and export.
const (
	kindFunction = iota
	kindTable
	kindMemory
	kindGlobal
)

// Module is a decoded module whose sections are within bounds. It points into the bytes it came from.
type Module struct {
	Info

	types     []Signature
	functions []uint32 // the type of each function, imports first
	tables    []table
	memories  int
	globals   []global
	bodies    [][]byte
	names     []byte // the name section, unread
	start     uint32
	active    []Segment
	dataCount int // -1 without that section, and then no instruction can name a data segment

	// These hold their sections' entries as they will be written.
	exports, elements, data vector
}

type table struct {
	kind     byte
	min, max uint32
}

type global struct {
	kind    byte
	mutable bool
	init    []byte
}

// Decode reads everything but the function bodies, in time and memory proportional to len(wasm).
// Its errors are written for the module's author.
func Decode(wasm []byte) (*Module, error) {
	if err := checkHeader(wasm); err != nil {
		return nil, err
	}
	m := &Module{Info: Info{Exports: map[string]Signature{}}, dataCount: -1}
	r := &reader{rest: wasm[len(header):]}
	for last := -1; len(r.rest) > 0; {
		id := r.byte()
		s := &reader{rest: r.take(r.u32())}
		if r.err != nil {
			return nil, r.err
		}
		switch place := strings.IndexByte(sectionOrder, id); {
		case id == sectionCustom:
			if string(s.take(s.u32())) == "name" {
				m.names = s.rest
			}
		case id == sectionTag:
			s.unsupported("exception handling")
		case place <= last:
			s.malformed("section %d is unknown, repeated or out of order", id)
		default:
			last = place
			m.decodeSection(id, s)
		}
		if s.err != nil {
			return nil, s.err
		}
	}
	if declared := len(m.functions) - len(m.Imports); declared != len(m.bodies) {
		r.malformed("it declares %d functions and has %d bodies", declared, len(m.bodies))
	}
	if m.dataCount >= 0 && m.dataCount != int(m.data.count) {
		r.malformed("it declares %d data segments and has %d", m.dataCount, m.data.count)
	}
	if r.err != nil {
		return nil, r.err
	}
	return m, nil
}

func checkHeader(wasm []byte) error {
	text := bytes.TrimSpace(wasm[:min(len(wasm), 1024)])
	switch {
	case len(wasm) > MaxModuleBytes:
		return fmt.Errorf("the module is %d bytes and the limit is %d MiB; strip its debug information or split it", len(wasm), MaxModuleBytes>>20)
	case bytes.HasPrefix(wasm, []byte(header)):
		return nil
	case len(wasm) >= len(header) && string(wasm[:4]) == header[:4] && wasm[6] == 1:
		return errors.New("the file is a WebAssembly component and Kiln runs core modules; build for wasip1 instead of wasip2")
	case bytes.HasPrefix(text, []byte("(")), bytes.HasPrefix(text, []byte(";;")):
		return errors.New("the file is WebAssembly text (WAT); convert it to binary with wat2wasm")
	default:
		return errors.New("the file is not a WebAssembly module; build for a Wasm target (in Go, GOOS=wasip1 GOARCH=wasm)")
	}
}

func (m *Module) decodeSection(id byte, r *reader) {
	switch id {
	case sectionType:
		m.decodeTypes(r)
	case sectionImport:
		r.each(maxImports, "imports", m.decodeImport)
	case sectionFunction:
		for range r.count(maxFunctions, "functions") {
			m.functions = append(m.functions, r.index(len(m.types), "type"))
		}
	case sectionTable:
		m.decodeTables(r)
	case sectionMemory:
		r.each(maxTables, "memories", m.decodeMemory)
	case sectionGlobal:
		r.each(maxGlobals, "globals", m.decodeGlobal)
	case sectionExport:
		r.each(maxExports, "exports", m.decodeExport)
	case sectionStart:
		m.decodeStart(r)
	case sectionElement:
		m.decodeElements(r)
	case sectionDataCount:
		n := r.u32()
		r.atMost(int64(n), maxSegments, "data segments")
		m.dataCount = int(n)
	case sectionCode:
		for range r.count(maxFunctions, "functions") {
			m.bodies = append(m.bodies, r.take(uint32(r.count(maxFunctionBytes, "bytes in one function"))))
		}
	case sectionData:
		r.each(maxSegments, "data segments", m.decodeData)
	}
	if len(r.rest) > 0 {
		r.malformed("section %d is longer than its contents", id)
	}
}

// each decodes the entries of a vector, up to the first failure.
func (r *reader) each(limit int64, what string, entry func(*reader)) {
	for n := r.count(limit, what); n > 0 && r.err == nil; n-- {
		entry(r)
	}
}

func (m *Module) decodeTypes(r *reader) {
	var total int64
	values := func() []byte {
		list := make([]byte, r.count(maxTypeValues, "parameters or results in one type"))
		for i := range list {
			list[i] = r.valueType()
		}
		total += int64(len(list))
		r.atMost(total, maxAllTypeValues, "or more parameters and results in all its types")
		return list
	}
	r.each(maxTypes, "types", func(r *reader) {
		if form := r.byte(); form != typeFunction {
			r.unsupported("type form %#x (garbage collection)", form)
		}
		m.types = append(m.types, Signature{Params: values(), Results: values()})
	})
}

func (m *Module) decodeImport(r *reader) {
	module, name := r.name(), r.name()
	if r.byte() != kindFunction {
		r.fail("the module imports %q from %q, which is not a function; link it so that it defines its own memory, tables and globals", name, module)
	}
	if module == TickModule {
		r.fail("the module imports %q from %q, which is reserved for the host; remove the import", name, module)
	}
	if t := r.index(len(m.types), "type"); r.err == nil {
		m.functions = append(m.functions, t)
		m.Imports = append(m.Imports, Import{Module: module, Name: name, Signature: m.types[t]})
	}
}

func (r *reader) limits() (low, high uint32) {
	flags := r.byte()
	if flags > 1 {
		r.unsupported("shared or 64-bit memory (threads, memory64)")
	}
	low, high = r.u32(), 1<<32-1
	if flags == 1 {
		high = r.u32()
	}
	if high < low {
		r.malformed("a maximum size is below its minimum")
	}
	return low, high
}

// decodeTables gives each table a maximum, because tables live outside the memory limit. They
// share the room for growth equally.
func (m *Module) decodeTables(r *reader) {
	var total int64
	r.each(maxTables, "tables", func(r *reader) {
		t := table{kind: r.referenceType()}
		t.min, t.max = r.limits()
		total += int64(t.min)
		m.tables = append(m.tables, t)
	})
	r.atMost(total, MaxTableEntries, "table entries")
	for i := range m.tables {
		t := &m.tables[i]
		t.max = min(t.max, t.min+uint32(MaxTableEntries-total)/uint32(len(m.tables)))
		m.TableEntries += int(t.min)
	}
}

func (m *Module) decodeMemory(r *reader) {
	if m.memories++; m.memories > 1 {
		r.unsupported("more than one memory")
	}
	low, high := r.limits()
	r.atMost(int64(low), MaxPages, "pages of initial memory")
	m.MinPages, m.MaxPages = low, min(high, MaxPages)
}

func (m *Module) decodeGlobal(r *reader) {
	g := global{kind: r.valueType(), mutable: r.index(2, "mutability") == 1}
	g.init = m.constant(r, nil)
	if g.mutable && isNumeric(g.kind) {
		m.Globals++
	}
	m.globals = append(m.globals, g)
}

// decodeExport keeps only functions: the host reaches memory without an export.
func (m *Module) decodeExport(r *reader) {
	name := r.name()
	if strings.HasPrefix(name, Reserved) {
		r.fail("the module exports %q, and names that start with %q are reserved for the host; rename it", name, Reserved)
	}
	switch kind := r.byte(); kind {
	case kindFunction:
		if f := r.index(len(m.functions), "function"); r.err == nil {
			m.Exports[name] = m.types[m.functions[f]]
			m.exports.export(name, kindFunction, m.moved(f))
		}
	case kindTable:
		r.index(len(m.tables), "table")
	case kindMemory:
		r.index(m.memories, "memory")
	case kindGlobal:
		r.index(len(m.globals), "global")
	default:
		r.unsupported("export kind %d", kind)
	}
}

func (m *Module) decodeStart(r *reader) {
	m.start, m.HasStart = r.index(len(m.functions), "function"), true
	if r.err != nil {
		return
	}
	if t := m.types[m.functions[m.start]]; len(t.Params)+len(t.Results) > 0 {
		r.malformed("its start function has parameters or results")
	}
}

// moved returns a function's index in the rewritten module, where the tick follows the imports.
func (m *Module) moved(function uint32) uint32 {
	if int(function) < len(m.Imports) {
		return function
	}
	return function + 1
}

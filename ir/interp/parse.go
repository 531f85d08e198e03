package interp

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// An item is a JSON value with its place in the file, which encoding/json's own trees do not keep.
type item struct {
	pos   ir.Pos
	token json.Token // the opening delimiter of a list or an object
	items []item     // of an object, keys and values in turn
}

func (it item) isList() bool   { return it.token == json.Delim('[') }
func (it item) isObject() bool { return it.token == json.Delim('{') }

// An inputParser keeps its first error, and goes on with zero values.
type inputParser struct {
	source  *ir.Source
	decoder *json.Decoder
	err     error
	input   Input
	cells   []item
	pending []int // cells whose type is known and whose values are not yet read
}

// ParseInput reads an input for a function of prog:
//
//	{"func": "f", "args": {"n": 2, "a": [1.5, "NaN"], "p": {"cell": 0}}, "cells": [7], "read": [4]}
//
// Without "func" it is for main, or else for the only function. An item of "cells" is a value, or a list of values
// that stands for a result of `new`. A pointer is null or {"cell": k}, with an "offset" if it is not at the start.
// "stubs": true sets Input.Stubs.
func ParseInput(source *ir.Source, prog *ir.Program) (*Input, error) {
	p := &inputParser{}
	root := p.document(source)
	fields := p.fields(root, "an input", "func", "args", "cells", "read", "stubs")
	name, isName := fields["func"].token.(string)
	if !isName && fields["func"].pos != 0 {
		p.failf(fields["func"].pos, "expected the name of a function")
	}
	f, err := chooseFunc(prog, name)
	if err != nil {
		p.failf(cmp.Or(fields["func"].pos, root.pos), "%v", err)
	}
	if p.err != nil {
		return nil, p.err
	}
	p.input.Func = f.Signature
	p.input.Stubs = fields["stubs"].pos != 0 && p.value(fields["stubs"], ir.BoolType) != 0
	p.cells = p.list(fields["cells"])
	p.input.Cells = make([]Cell, len(p.cells))
	p.args(root, fields["args"])
	for ; len(p.pending) > 0; p.pending = p.pending[1:] {
		p.cell(p.pending[0])
	}
	for k, cell := range p.input.Cells {
		if cell.Type == nil { // nothing points to it
			p.input.Cells[k] = Cell{Type: ir.IntType, Values: []uint64{0}}
		}
	}
	for _, it := range p.list(fields["read"]) {
		p.input.Read = append(p.input.Read, p.scalar(it))
	}
	if p.err != nil {
		return nil, p.err
	}
	return &p.input, nil
}

// chooseFunc returns the function with that name. Without one it is main, or else the only function.
func chooseFunc(prog *ir.Program, name string) (*ir.Func, error) {
	if f := prog.Func(cmp.Or(name, "main")); f != nil {
		return f, nil
	}
	var names []string
	for _, f := range prog.Funcs {
		names = append(names, f.Name)
	}
	switch {
	case name != "":
		return nil, fmt.Errorf("the program has no function %q%s", name, ir.DidYouMean(name, names))
	case len(names) != 1:
		return nil, errors.New("the program has no main, so the function to run must be named")
	}
	return prog.Funcs[0], nil
}

func (p *inputParser) document(source *ir.Source) item {
	p.source, p.decoder = source, json.NewDecoder(bytes.NewReader(source.Text))
	p.decoder.UseNumber()
	root := p.item(0)
	if pos := p.pos(); int(pos) <= len(source.Text) {
		p.failf(pos, "there is more text after the JSON")
	}
	return root
}

func (p *inputParser) failf(pos ir.Pos, format string, args ...any) {
	if p.err == nil {
		p.err = p.source.Errorf(pos, format, args...)
	}
}

// pos returns the position of the next token.
func (p *inputParser) pos() ir.Pos {
	rest := bytes.TrimLeft(p.source.Text[p.decoder.InputOffset():], " \t\r\n,:")
	return ir.Pos(len(p.source.Text) - len(rest) + 1)
}

func (p *inputParser) token() item {
	it := item{pos: p.pos()}
	var err error
	it.token, err = p.decoder.Token()
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		p.failf(it.pos, "the JSON ends too soon")
	} else if err != nil {
		p.failf(it.pos, "not JSON: %v", err)
	}
	return it
}

func (p *inputParser) item(depth int) item {
	it := p.token()
	if depth > ir.MaxNesting {
		p.failf(it.pos, "nested more than %d levels deep", ir.MaxNesting)
	}
	if it.isList() || it.isObject() {
		for p.err == nil && p.decoder.More() {
			it.items = append(it.items, p.item(depth+1))
		}
		p.token()
	}
	return it
}

// fields returns the values of an object for those keys; one that is absent has no position.
func (p *inputParser) fields(it item, what string, keys ...string) map[string]item {
	values := map[string]item{}
	if !it.isObject() {
		p.failf(it.pos, "%s must be an object", what)
	}
	for i := 0; p.err == nil && i < len(it.items); i += 2 {
		key, _ := it.items[i].token.(string)
		switch {
		case !slices.Contains(keys, key):
			p.failf(it.items[i].pos, "%s has no %q%s", what, key, ir.DidYouMean(key, keys))
		case values[key].pos != 0:
			p.failf(it.items[i].pos, "%q is given twice", key)
		default:
			values[key] = it.items[i+1]
		}
	}
	return values
}

// list takes null for an empty list.
func (p *inputParser) list(it item) []item {
	if it.token != nil && !it.isList() {
		p.failf(it.pos, "expected a list")
		return nil
	}
	return it.items
}

func (p *inputParser) args(root, it item) {
	if it.token == nil {
		it = item{pos: root.pos, token: json.Delim('{')}
	}
	sig := p.input.Func
	var names []string
	for _, v := range sig.Params {
		names = append(names, v.Name)
	}
	p.input.Args = make([]Arg, len(names))
	fields := p.fields(it, "the parameter list of "+sig.Name, names...)
	for i, name := range names {
		switch given, t := fields[name], sig.Params[i].Type; {
		case given.pos == 0:
			p.failf(it.pos, "there is no argument for %s", name)
		case t.Kind == ir.Array:
			p.array(&p.input.Args[i], given, t, 0)
		default:
			p.input.Args[i].Bits = p.value(given, t)
		}
	}
}

func (p *inputParser) array(arg *Arg, it item, t *ir.Type, depth int) {
	if t.Kind != ir.Array {
		arg.Elements = append(arg.Elements, p.value(it, t))
		return
	}
	rows := p.list(it)
	if depth == len(arg.Extents) {
		arg.Extents = append(arg.Extents, len(rows))
	}
	if len(rows) != arg.Extents[depth] {
		p.failf(it.pos, "this row has the length %d, and the first has %d", len(rows), arg.Extents[depth])
	}
	for _, row := range rows {
		p.array(arg, row, t.Elem, depth+1)
	}
}

func (p *inputParser) cell(k int) {
	cell, values := &p.input.Cells[k], p.cells[k:k+1]
	cell.Heap = p.cells[k].isList()
	if cell.Heap {
		values = p.cells[k].items
	}
	for _, it := range values {
		cell.Values = append(cell.Values, p.value(it, cell.Type))
	}
}

func (p *inputParser) value(it item, t *ir.Type) uint64 {
	if t.Kind == ir.Pointer {
		return p.pointer(it, t.Elem)
	}
	given := p.scalar(it)
	v, ok := given.As(t)
	if !ok {
		p.failf(it.pos, "%s is not a value of type %s", given, t)
	}
	return v.Bits
}

func (p *inputParser) scalar(it item) Value {
	var word string
	switch token := it.token.(type) {
	case json.Number:
		word = token.String()
	case bool:
		word = strconv.FormatBool(token)
	case string:
		if token == "NaN" || token == "+Inf" || token == "-Inf" {
			word = token
		}
	}
	v, ok := ParseValue(word)
	if !ok {
		p.failf(it.pos, `expected a number, true, false, "NaN", "+Inf" or "-Inf"`)
	}
	return v
}

func (p *inputParser) pointer(it item, elem *ir.Type) uint64 {
	if it.token == nil {
		return 0
	}
	fields := p.fields(it, "a pointer other than null", "cell", "offset")
	if fields["cell"].pos == 0 {
		p.failf(it.pos, `a pointer needs a "cell"`)
	}
	k, offset := int(p.value(fields["cell"], ir.IntType)), uint64(0)
	if fields["offset"].pos != 0 {
		offset = p.value(fields["offset"], ir.Basic(ir.I32))
	}
	switch {
	case k < 0 || k >= len(p.cells):
		p.failf(fields["cell"].pos, `"cells" has no item %d`, k)
	case p.input.Cells[k].Type == nil:
		p.input.Cells[k].Type = elem
		p.pending = append(p.pending, k)
	case !p.input.Cells[k].Type.Same(elem):
		p.failf(fields["cell"].pos, "cell %d cannot hold both %s and %s", k, p.input.Cells[k].Type, elem)
	}
	return PointerTo(k) | uint64(uint32(offset))
}

// ParseArgs makes an input from the words of a command line, for the function with that name or else for the one
// that [ParseInput] would choose. A scalar is as [ParseValue] takes it, and an array is JSON. A pointer is nil, or
// else the JSON of its own cell.
func ParseArgs(prog *ir.Program, name string, words []string) (*Input, error) {
	f, err := chooseFunc(prog, name)
	if err != nil {
		return nil, err
	}
	if len(words) != len(f.Params) {
		var params []string
		for _, v := range f.Params {
			params = append(params, v.Name+": "+v.Type.String())
		}
		return nil, fmt.Errorf("%s(%s) takes %d arguments, not %d", f.Name, strings.Join(params, ", "), len(params), len(words))
	}
	p := &inputParser{input: Input{Func: f.Signature, Args: make([]Arg, len(words))}}
	for i, v := range f.Params {
		p.word(&p.input.Args[i], words[i], v.Type)
		if failed, ok := errors.AsType[*ir.Error](p.err); ok {
			return nil, fmt.Errorf("the argument %q for %s: %s", words[i], v.Name, failed.Cause)
		}
	}
	return &p.input, nil
}

func (p *inputParser) word(arg *Arg, word string, t *ir.Type) {
	if v, ok := ParseValue(word); ok {
		word = string(v.appendJSON(nil))
	} else if word == "nil" {
		word = "null"
	}
	switch it := p.document(&ir.Source{Text: []byte(word)}); {
	case t.Kind == ir.Array:
		p.array(arg, it, t, 0)
	case t.Kind == ir.Pointer && it.token != nil:
		k := len(p.cells)
		p.cells = append(p.cells, it)
		p.input.Cells = append(p.input.Cells, Cell{Type: t.Elem})
		p.cell(k)
		arg.Bits = PointerTo(k)
	default:
		arg.Bits = p.value(it, t)
	}
}

package interp

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"transcheck/ir"
)

// An inputParser gives JSON the types of a program.
type inputParser struct {
	jsonReader
	prog    *ir.Program
	input   Input
	cells   []item          // by cell; none for one that has no values
	listed  int             // how many of them "cells" has
	named   map[string]int  // the cells of globals and functions
	lacking map[string]item // the values that a shared input has for globals of another version
	pending []int           // cells whose type is known and whose values are not yet read
	scalars int             // read or filled in so far
}

// ParseInput reads an input for a function of prog:
//
//	{"func": "f", "args": {"n": 2, "a": [1.5, "NaN"], "p": {"cell": 0}}, "cells": [7], "globals": {"g": 1}, "read": [4]}
//
// Without "func" it is for main, or else for the only function. An item of "cells" is a value, or a list of values
// that stands for allocated storage. A structure is an object, in which a member that is left out is zero.
//
// A pointer is null, {"cell": k}, {"global": name} or {"func": name}; or a list or a string, which is then a cell of
// its own. Its "offset" counts the cell's elements, and "byte" goes on within one. If those are not what the pointer
// leads to, it names their "type". The fields "shared", "stubs", "seed", "answers", "exit_at" and "schedule" are
// those of [Input].
func ParseInput(source *ir.Source, prog *ir.Program) (*Input, error) {
	return ParseInputFor(source, prog, "")
}

// ParseInputFor is like [ParseInput], but if funcName is not empty the input is for that function, whichever it names.
func ParseInputFor(source *ir.Source, prog *ir.Program, funcName string) (*Input, error) {
	p := &inputParser{prog: prog, named: map[string]int{}, lacking: map[string]item{}}
	root := p.document(source)
	fields := p.fields(root, "an input", "func", "args", "cells", "globals", "read", "shared", "stubs", "seed", "answers", "exit_at",
		"schedule")
	name, isName := fields["func"].token.(string)
	if !isName && fields["func"].pos != 0 {
		p.failf(fields["func"].pos, "expected the name of a function")
	}
	f, err := chooseFunc(prog, cmp.Or(funcName, name))
	if err != nil {
		p.failf(cmp.Or(fields["func"].pos, root.pos), "%v", err)
	}
	if p.err != nil {
		return nil, p.err
	}
	p.input.Func = f.Signature
	p.input.Shared = fields["shared"].pos != 0 && p.value(fields["shared"], ir.BoolType) != 0
	p.input.Stubs = fields["stubs"].pos != 0 && p.value(fields["stubs"], ir.BoolType) != 0
	if fields["seed"].pos != 0 {
		p.input.Seed = p.value(fields["seed"], ir.Basic(ir.U64))
	}
	if given := fields["schedule"]; given.pos != 0 {
		name, _ := given.token.(string)
		at := slices.Index(scheduleNames, name)
		if at < 0 {
			p.failf(given.pos, "expected a schedule, one of %q", scheduleNames)
		}
		p.input.Schedule = Schedule(max(at, 0))
	}
	if fields["exit_at"].pos != 0 {
		p.input.ExitAt = int(p.value(fields["exit_at"], ir.Int32Type))
	}
	for _, it := range p.list(fields["answers"]) {
		p.input.Answers = append(p.input.Answers, p.answer(it))
	}
	p.cells = slices.Clip(p.list(fields["cells"]))
	p.listed = len(p.cells)
	p.input.Cells = make([]Cell, len(p.cells))
	p.globals(fields["globals"])
	p.args(root, fields["args"])
	p.readPending()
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
	if p.input.Shared && it.isObject() && len(it.items) == 2*len(names) {
		for i, v := range sig.Params {
			p.argument(&p.input.Args[i], it.items[2*i+1], v.Type)
		}
		return
	}
	fields := p.fields(p.migrated(it, names), "the parameter list of "+sig.Name, names...)
	for i, name := range names {
		if fields[name].pos == 0 {
			p.failf(it.pos, "there is no argument for %s", name)
		} else {
			p.argument(&p.input.Args[i], fields[name], sig.Params[i].Type)
		}
	}
}

func (p *inputParser) argument(arg *Arg, it item, t *ir.Type) {
	switch t.Kind {
	case ir.Array:
		p.array(arg, it, t.Element(), rank(t), 0)
	case ir.Struct:
		arg.Elements = p.element(nil, it, t)
	default:
		arg.Bits = p.value(it, t)
	}
}

// array reads lists that are nested so deep.
func (p *inputParser) array(arg *Arg, it item, elem *ir.Type, rank, depth int) {
	if depth == rank {
		arg.Elements = p.element(arg.Elements, it, elem)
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
		p.array(arg, row, elem, rank, depth+1)
	}
}

// element appends the scalars of a value of constant size. An item without a position stands for zeros.
func (p *inputParser) element(values []uint64, it item, t *ir.Type) []uint64 {
	const mostScalars = 1 << 24
	switch {
	case p.err != nil:
	case t.Kind == ir.Struct:
		var names []string
		for _, f := range t.Fields {
			names = append(names, f.Name)
		}
		var members map[string]item
		if it.pos != 0 {
			members = p.fields(it, "a "+t.Name, names...)
		}
		for _, f := range t.Fields {
			values = p.element(values, members[f.Name], f.Type)
		}
	case t.Kind == ir.Array:
		items, extent := p.list(it), int(sizeOf(t)/max(sizeOf(t.Elem), 1))
		if len(items) > extent {
			p.failf(it.pos, "this list has the length %d, and %s has room for %d", len(items), t, extent)
		}
		for i := 0; i < extent && p.err == nil; i++ {
			var given item
			if i < len(items) {
				given = items[i]
			}
			values = p.element(values, given, t.Elem)
		}
	case it.pos != 0:
		values = append(values, p.value(it, t))
	case p.scalars == mostScalars:
		p.failf(1, "the input leaves out more than %d values of structures", mostScalars)
	default:
		p.scalars++
		values = append(values, 0)
	}
	return values
}

func (p *inputParser) globals(it item) {
	if it.token == nil {
		return
	}
	var names []string
	for _, g := range p.prog.Globals {
		names = append(names, g.Var.Name)
	}
	if !p.input.Shared || !it.isObject() {
		p.fields(it, "the list of globals", names...)
	}
	for i := 0; p.err == nil && i < len(it.items); i += 2 {
		if name, _ := it.items[i].token.(string); p.input.Shared && p.prog.Global(name) == nil {
			p.lacking[name] = it.items[i+1]
			continue
		}
		k := p.globalCell(it.items[i])
		if g := p.prog.Global(p.input.Cells[k].Global); g.Const && g.Linkage != ir.Imported {
			p.failf(it.items[i].pos, "%s is a constant", g.Var.Name)
		}
		p.cells[k] = it.items[i+1]
		p.pending = append(p.pending, k)
	}
}

// addCell adds a cell whose values are those of an item, which may be none.
func (p *inputParser) addCell(cell Cell, it item) int {
	p.input.Cells = append(p.input.Cells, cell)
	p.cells = append(p.cells, it)
	if it.pos != 0 {
		p.pending = append(p.pending, len(p.cells)-1)
	}
	return len(p.cells) - 1
}

func (p *inputParser) namedCell(name string, cell Cell) int {
	if _, known := p.named[name]; !known {
		p.named[name] = p.addCell(cell, item{})
	}
	return p.named[name]
}

func (p *inputParser) globalCell(name item) int {
	text, _ := name.token.(string)
	g := p.prog.Global(text)
	if g == nil || g.Named {
		p.failf(name.pos, "the program has no global %q", text)
		g = ir.NewGlobal(text, ir.IntType, ir.Internal)
	}
	return p.namedCell("global "+text, GlobalCell(g))
}

func (p *inputParser) readPending() {
	for ; len(p.pending) > 0; p.pending = p.pending[1:] {
		k := p.pending[0]
		cell := p.cell(p.input.Cells[k], p.cells[k])
		p.input.Cells[k] = cell
	}
}

// cell gives a cell its values: one, those of lists nested to any depth, or the characters of a string.
func (p *inputParser) cell(cell Cell, it item) Cell {
	if text, isText := it.token.(string); isText && cell.Type.Wraps() && cell.Type.Width() == 8 {
		for _, b := range []byte(text + "\x00") {
			cell.Values = append(cell.Values, decode(cell.Type, uint64(b)))
		}
		cell.Heap = cell.Global == ""
		return cell
	}
	depth := 0
	for first := it; first.isList(); first = first.items[0] {
		depth++
		if len(first.items) == 0 {
			break
		}
	}
	var arg Arg
	p.array(&arg, it, cell.Type, depth, 0)
	cell.Values = arg.Elements
	switch {
	case p.err != nil:
	case cell.Global != "":
		p.checkGlobal(it, cell, arg.Extents)
	case depth > 0:
		cell.Heap = true
		cell.Rows = arg.Extents[1:]
	}
	return cell
}

func (p *inputParser) checkGlobal(it item, cell Cell, extents []int) {
	t := p.prog.Global(cell.Global).Var.Type
	size, known := t.Size()
	if known && int64(len(cell.Values)/len(ScalarTypes(cell.Type))) > size/sizeOf(cell.Type) ||
		len(extents) > 1 && !slices.Equal(extents[1:], cell.Rows) {
		p.failf(it.pos, "these values do not fit %s, which is %s", cell.Global, t)
	}
}

func (p *inputParser) value(it item, t *ir.Type) uint64 {
	if t.Kind == ir.Pointer {
		return p.pointer(it, CellType(t.Elem))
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
	if _, isText := it.token.(string); isText || it.isList() {
		return PointerTo(p.addCell(Cell{Type: elem}, it))
	}
	fields := p.fields(it, "a pointer other than null", "cell", "global", "func", "type", "offset", "byte")
	var k int
	switch name, _ := fields["func"].token.(string); {
	case fields["global"].pos != 0 && p.lacks(fields["global"]):
		global, _ := fields["global"].token.(string)
		if _, known := p.named["global "+global]; !known {
			p.named["global "+global] = p.addCell(Cell{Type: elem}, p.lacking[global])
		}
		k = p.named["global "+global]
	case fields["global"].pos != 0:
		k = p.globalCell(fields["global"])
	case fields["func"].pos != 0:
		if function(p.prog, name) == nil {
			p.failf(fields["func"].pos, "the program has no function %q", name)
		}
		k = p.namedCell("func "+name, Cell{Type: elem, Func: name})
	case fields["cell"].pos == 0:
		p.failf(it.pos, `a pointer needs a "cell"`)
	case fields["type"].pos != 0:
		k = p.listedCell(fields["cell"], p.elementType(fields["type"]))
	default:
		k = p.listedCell(fields["cell"], elem)
	}
	if p.err != nil {
		return 0
	}
	element := p.moved(PointerTo(k), fields["offset"], sizeOf(p.input.Cells[k].Type))
	return p.moved(element, fields["byte"], 1)
}

// lacks reports whether a shared input has values for a global that this version does not have.
func (p *inputParser) lacks(global item) bool {
	name, _ := global.token.(string)
	return p.lacking[name].pos != 0
}

// moved returns a pointer that has gone on by as many units as an item says, if there is one.
func (p *inputParser) moved(pointer uint64, count item, unit int64) uint64 {
	if count.pos == 0 {
		return pointer
	}
	moved, ok := advance(pointer, p.value(count, ir.Basic(ir.I32)), uint64(unit), false)
	if !ok {
		p.failf(count.pos, "the offset is too large")
	}
	return moved
}

func (p *inputParser) listedCell(number item, elem *ir.Type) int {
	k := int(p.value(number, ir.IntType))
	switch {
	case k < 0 || k >= p.listed:
		p.failf(number.pos, `"cells" has no item %d`, k)
	case p.input.Cells[k].Type == nil:
		p.input.Cells[k].Type = elem
		p.pending = append(p.pending, k)
	case typeName(p.input.Cells[k].Type) != typeName(elem):
		p.failf(number.pos, "cell %d cannot hold both %s and %s", k, p.input.Cells[k].Type, elem)
	}
	return k
}

// elementType reads what typeName writes.
func (p *inputParser) elementType(it item) *ir.Type {
	text, _ := it.token.(string)
	name := strings.TrimLeft(text, "*")
	t := ir.BasicNamed(name)
	for _, structure := range p.prog.Structs() {
		if structure.Name == name {
			t = structure
		}
	}
	if name == "void" {
		t = ir.VoidType
	}
	if t == nil {
		p.failf(it.pos, "the program has no type %q", text)
	}
	for range len(text) - len(name) {
		t = ir.PointerTo(t)
	}
	return CellType(t)
}

// ParseArgs makes an input from the words of a command line, for the function with that name or else for the one
// that [ParseInput] would choose. A scalar is as [ParseValue] takes it, and an array or a structure is JSON.
// A pointer is nil, or else the JSON of its own cell. Without words, C's main(argc, argv) gets an empty command line.
func ParseArgs(prog *ir.Program, name string, words []string) (*Input, error) {
	f, err := chooseFunc(prog, name)
	if err != nil {
		return nil, err
	}
	if len(words) == 0 && len(f.Params) == 2 && isMain(f.Signature) {
		words = []string{"1", `["main", null]`}
	}
	if len(words) != len(f.Params) {
		var params []string
		for _, v := range f.Params {
			params = append(params, v.Name+": "+v.Type.String())
		}
		return nil, fmt.Errorf("%s(%s) takes %d arguments, not %d", f.Name, strings.Join(params, ", "), len(params), len(words))
	}
	p := &inputParser{prog: prog, named: map[string]int{}, input: Input{Func: f.Signature, Args: make([]Arg, len(words))}}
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
		word = string(encoder{}.value(nil, v))
	} else if word == "nil" {
		word = "null"
	}
	it := p.document(&ir.Source{Text: []byte(word)})
	if t.Kind == ir.Pointer && it.token != nil {
		arg.Bits = PointerTo(p.addCell(Cell{Type: CellType(t.Elem)}, it))
	} else {
		p.argument(arg, it, t)
	}
	p.readPending()
}

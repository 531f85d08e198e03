package inputs

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
)

// This file draws the memory of elastic inputs. A new cell is empty, and the run asks for its values.

// A memoryStyle is how the memory of one elastic input is drawn. The zero value gives each pointer a cell of its own
// and each global its initial value.
type memoryStyle struct {
	overlaps bool
	nulls    bool
	globals  bool // they have other values
	limits   bool // of integer types
	links    int  // the pointers drawn so far that may go on with a list or a tree
}

func (g *Generator) chooseMemoryStyle() {
	const plainInputs = 3
	g.memory = memoryStyle{globals: g.count%4 != 0}
	if g.count >= plainInputs {
		g.memory.overlaps = g.count%2 == 1
	}
	if g.count >= len(firstStyles) {
		g.memory.overlaps = g.oneIn(2)
		g.memory.nulls = g.oneIn(6)
		g.memory.limits = g.oneIn(6)
	}
	g.memory.overlaps = g.memory.overlaps && !g.Apart
}

// elasticMemory draws the pointers and structures among the arguments, and the small globals that the functions name.
// The run asks for other globals only if the original comes to them.
func (g *Generator) elasticMemory() {
	const smallGlobal = 64 // bytes
	in := g.input
	in.Elastic = true
	in.Seed = uint64(g.count)
	for i, v := range g.sig.Params {
		switch v.Type.Kind {
		case ir.Pointer:
			in.Args[i].Bits = g.pointerArgument(v)
		case ir.Struct:
			in.Args[i].Elements = g.drawAll(v.Type)
		}
	}
	for _, global := range g.hints.globals {
		if size, known := global.Var.Type.Size(); known && size <= smallGlobal && g.vary(global) {
			values := g.drawAll(global.Var.Type)
			in.Cells[g.globalCell(global)].Values = values
		}
	}
}

func (g *Generator) vary(global *ir.Global) bool {
	return g.memory.globals || global.Linkage == ir.Imported
}

// globalCell returns the index of a global's cell, which it adds if it is new.
func (g *Generator) globalCell(global *ir.Global) int {
	in := g.input
	if k := slices.IndexFunc(in.Cells, func(cell interp.Cell) bool { return cell.Global == global.Var.Name }); k >= 0 {
		return k
	}
	in.Cells = append(in.Cells, interp.GlobalCell(global))
	return len(in.Cells) - 1
}

func (g *Generator) drawAll(t *ir.Type) (values []uint64) {
	for _, scalar := range t.Scalars() {
		values = append(values, g.draw(scalar))
	}
	return values
}

// draw returns a scalar in memory. Characters often make a short string of those that the program names.
func (g *Generator) draw(t *ir.Type) uint64 {
	isCharacter := t.Wraps() && t.Width() == 8
	switch {
	case isCharacter && g.large.lengthens():
		return 'a' + g.rng.Uint64N(26)
	case t.IsInteger() && !isCharacter && g.large.way == inMemory && g.large.size > 0:
		return fit(t, g.large.size)
	case isCharacter && g.oneIn(g.maxSize+2):
		return 0
	case isCharacter && g.oneIn(2):
		return fit(t, g.nearConstant())
	case t.IsInteger() && g.memory.limits && g.oneIn(4):
		return fit(t, g.nearLimit(t))
	}
	return g.value(t)
}

func (g *Generator) pointerArgument(v *ir.Var) uint64 {
	if g.memory.nulls && g.oneIn(3) {
		return 0
	}
	if g.memory.overlaps && !v.Restrict && !g.oneIn(3) {
		if p := g.overlapping(interp.CellType(v.Type.Elem)); p != 0 {
			return p
		}
	}
	return newCell(g.input, v.Type.Elem)
}

// link returns a pointer in memory. Lists and trees end after a few nodes.
func (g *Generator) link(elem *ir.Type) uint64 {
	if branches := linksOf(elem); branches > 0 && !g.large.lengthens() {
		g.memory.links++
		if g.memory.links > branches*g.maxSize || g.oneIn(g.maxSize+2) {
			return 0
		}
	}
	if g.memory.nulls && g.oneIn(4) {
		return 0
	}
	if g.memory.overlaps && !g.hints.apart && g.oneIn(6) {
		if p := g.overlapping(interp.CellType(elem)); p != 0 {
			return p
		}
	}
	return newCell(g.input, elem)
}

// linksOf counts the members of a structure that point to one like it.
func linksOf(t *ir.Type) (count int) {
	for _, f := range t.Fields {
		if member := f.Type.Element(); member.Kind == ir.Pointer && member.Elem.Name == t.Name {
			count += int(sizeOf(f.Type) / sizeOf(member))
		}
	}
	return count
}

// newCell adds an empty cell to an input, and returns the pointer to it.
func newCell(in *interp.Input, elem *ir.Type) uint64 {
	in.Cells = append(in.Cells, interp.Cell{Type: interp.CellType(elem), Heap: true})
	return interp.PointerTo(len(in.Cells) - 1)
}

// overlapping returns a pointer into a cell that no restrict parameter has, or into a global that other files can
// name; or nil if there is none to which a pointer to elem may lead.
func (g *Generator) overlapping(elem *ir.Type) uint64 {
	const tries = 4
	for range tries {
		choices := len(g.input.Cells) + len(g.hints.globals)
		if choices == 0 {
			break
		}
		var p uint64
		if k := g.rng.IntN(choices); k < len(g.input.Cells) {
			p = g.intoCell(k, elem)
		} else {
			p = g.intoGlobal(g.hints.globals[k-len(g.input.Cells)], elem)
		}
		if p != 0 {
			return p
		}
	}
	return 0
}

// intoCell lets a pointer to one type of numbers lead to another, since the cell is allocated storage.
func (g *Generator) intoCell(k int, elem *ir.Type) uint64 {
	cell := g.input.Cells[k]
	if g.input.Restricts(k) || !cell.Heap {
		return 0
	}
	offset, found := g.partOf(cell.Type, elem)
	if !found && (cell.Type.Kind >= ir.Pointer || elem.Kind >= ir.Pointer || !g.oneIn(2)) {
		return 0
	}
	elements := pick(g, 0, 0, 0, 1, 1, -1, -1, 2, -2, int64(g.maxSize), -g.rng.Int64N(int64(g.maxSize)+1))
	return interp.PointerTo(k) + uint64(offset+elements*max(sizeOf(cell.Type), sizeOf(elem)))
}

func (g *Generator) intoGlobal(global *ir.Global, elem *ir.Type) uint64 {
	offset, found := g.partOf(global.Var.Type, elem)
	if !found || global.Linkage == ir.Internal {
		return 0
	}
	return interp.PointerTo(g.globalCell(global)) + uint64(offset)
}

// partOf returns the offset of some part of a value to which a pointer to elem may lead, near the start of any array.
func (g *Generator) partOf(t, elem *ir.Type) (offset int64, found bool) {
	switch {
	case t.Kind == ir.Array && sizeOf(t) > 0:
		offset, found = g.partOf(t.Elem, elem)
		return offset + g.rng.Int64N(min(t.Extent.Int(), 3))*sizeOf(t.Elem), found
	case t.Identical(elem):
		return 0, true
	case t.Kind < ir.Pointer:
		return 0, elem.Kind < ir.Pointer && (elem.Class() == t.Class() || elem.Class() == ir.Bytes)
	}
	for _, i := range g.rng.Perm(len(t.Fields)) {
		if offset, found = g.partOf(t.Fields[i].Type, elem); found {
			return t.Fields[i].Offset + offset, true
		}
	}
	return 0, false
}

func sizeOf(t *ir.Type) int64 {
	size, _ := t.Size()
	return size
}

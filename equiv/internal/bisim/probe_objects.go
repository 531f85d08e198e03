package bisim

import (
	"slices"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/interp"
)

// This file reads C's memory from a model. The input is elastic, so a run draws whatever the model leaves out.

// probedElements is how many elements are read from where a pointer leads, and how far into its object it may lead.
const probedElements = 8

// probeScalars reads some elements from where a pointer leads at the start. Pointers among them are left nil.
func (p *Prover) probeScalars(pointer *ir.Expr, elem *ir.Type, count int64, use func(uint64)) (probes []probe) {
	const mostScalars = 64
	size, _ := elem.Size()
	for k := range count {
		for offset, t := range elem.Scalars() {
			value := p.Int(0)
			if t.Kind != ir.Pointer && len(probes) < mostScalars {
				value = p.start[old].Peek(pointer, k*size+offset, t)
			}
			probes = append(probes, probe{value, use})
		}
	}
	return probes
}

// isWorthProbing reports whether the model can give all the scalars of an element, and they are few.
func isWorthProbing(elem *ir.Type) bool {
	const largest = 64
	size, _ := elem.Size()
	return size <= largest && !slices.ContainsFunc(interp.ScalarTypes(elem), func(t *ir.Type) bool { return t.Kind == ir.Pointer })
}

// probeGlobals reads those that another file can set before the call. It notes their cells by block.
func (p *Prover) probeGlobals(in *interp.Input, cells map[uint64]int) (probes []probe) {
	for _, v := range p.Funcs[old].Vars {
		if v.Global == nil || v.Global.Const || v.Global.Linkage == ir.Internal || in.Func.Name == "main" {
			continue
		}
		cell, k := interp.GlobalCell(v.Global), len(in.Cells)
		in.Cells = append(in.Cells, cell)
		block, _ := p.Split(p.start[old].AddressOf(v.Ref))
		probes = append(probes, probe{block, func(bits uint64) { cells[bits] = k }})
		size, _ := v.Type.Size()
		if each, _ := cell.Type.Size(); isWorthProbing(cell.Type) {
			probes = append(probes, p.probeScalars(ir.Address(v.Ref), cell.Type, min(size/each, probedElements), func(bits uint64) {
				in.Cells[k].Values = append(in.Cells[k].Values, bits)
			})...)
		}
	}
	return probes
}

// probeObject reads a pointer argument. Pointers into one block share a cell. It also says that the pointer leads
// to one of the first elements of its object.
func (p *Prover) probeObject(in *interp.Input, i int, cells map[uint64]int) (probes []probe, near *smt.Term) {
	v, arg := in.Func.Params[i], &in.Args[i]
	elem := interp.CellType(v.Type.Elem)
	size, _ := elem.Size()
	block, offset := p.Split(p.start[old].Get(v))
	var isNil, isFirst bool
	var k int
	probes = []probe{{p.Host(block), func(bits uint64) { isNil = bits == 0 }}, {block, func(bits uint64) {
		var known bool
		k, known = cells[bits]
		isFirst = !known && !isNil
		if isFirst {
			k = len(in.Cells)
			cells[bits] = k
			in.Cells = append(in.Cells, interp.Cell{Type: elem, Heap: true})
		}
	}}, {offset, func(bits uint64) {
		if isNil {
			return
		}
		if bits >= uint64(probedElements*size) {
			bits = 0
		}
		arg.Bits = interp.PointerTo(k) + bits
		if isFirst && isWorthProbing(elem) {
			in.Cells[k].Values = make([]uint64, int(bits)/int(size)*len(interp.ScalarTypes(elem)))
		}
	}}}
	if isWorthProbing(elem) {
		probes = append(probes, p.probeScalars(v.Ref, elem, probedElements, func(bits uint64) {
			if isFirst {
				in.Cells[k].Values = append(in.Cells[k].Values, bits)
			}
		})...)
	}
	return probes, p.And(p.Le(p.Int(0), offset), p.Lt(offset, p.Int(probedElements*size)))
}

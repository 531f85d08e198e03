package interp

import (
	"slices"

	"transcheck/ir"
)

// C promises main(argc, argv) that argc is not negative, and that argv leads to so many strings and then to nil
// (C11 5.1.2.2.1). A difference on any other input is none, so an elastic input is made to keep that promise, and a
// run on one that breaks it is a fault.

// isMain reports whether a function is C's main with its two parameters.
func isMain(sig *ir.Signature) bool {
	if sig.Name != "main" || len(sig.Params) < 2 || sig.Params[0].Type != ir.Int32Type {
		return false
	}
	t := sig.Params[1].Type
	return t.Kind == ir.Pointer && t.Elem.Kind == ir.Pointer && t.Elem.Elem.Kind == ir.I8
}

// makeArguments gives an input for main a valid argv. It keeps the strings that the input has.
func makeArguments(in *Input, draw func(*ir.Type) uint64) {
	const mostArguments, mostCharacters = 64, 12
	argc := min(max(int64(in.Args[0].Bits), 0), mostArguments)
	valuesAt := func(p uint64, of *ir.Type) []uint64 {
		if k, offset := Target(p); p != 0 && offset == 0 && in.Cells[k].Type.Same(of) {
			return slices.Clone(in.Cells[k].Values)
		}
		return nil
	}
	add := func(of *ir.Type, values []uint64) uint64 {
		in.Cells = append(in.Cells, Cell{Type: of, Values: values, Heap: true})
		return PointerTo(len(in.Cells) - 1)
	}
	pointer := in.Func.Params[1].Type.Elem
	given, argv := valuesAt(in.Args[1].Bits, pointer), make([]uint64, argc+1)
	for i := range argv[:argc] {
		var text []uint64
		if i < len(given) {
			text = valuesAt(given[i], pointer.Elem)
		}
		for len(text) < mostCharacters && !slices.Contains(text, 0) {
			text = append(text, draw(pointer.Elem))
		}
		if !slices.Contains(text, 0) {
			text = append(text, 0)
		}
		argv[i] = add(pointer.Elem, text)
	}
	in.Args[0].Bits = uint64(argc)
	in.Args[1].Bits = add(pointer, argv)
}

// checkArguments reads all of argv, so that a trial run keeps it.
func (m *memory) checkArguments() {
	pointer := m.input.Func.Params[1].Type
	argc, argv := int64(m.input.Args[0].Bits), m.fromInput(pointer, m.input.Args[1].Bits)
	if argc < 0 {
		m.fault("argc is negative")
	}
	for i := int64(0); i <= argc && !m.stopped(); i++ {
		switch text := m.load(argv+uint64(8*i), pointer.Elem); {
		case i < argc:
			m.readString(text, -1)
		case text != 0:
			m.fault("argv does not end in nil")
		}
	}
}

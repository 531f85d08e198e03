package lower

import (
	"slices"

	"transcheck/ir"
	"transcheck/ir/interp"
	"transcheck/lang/c/internal/tree"
)

// Input returns the input for a call with the arguments that C would write.
func (u *Unit) Input(name string, words []string) (*interp.Input, error) {
	asInC := &ir.Program{Source: u.Program.Source}
	for _, f := range u.Funcs {
		sig := &ir.Signature{Name: f.Graph.Name, Index: f.Graph.Index}
		for _, i := range f.Written {
			sig.Params = append(sig.Params, f.Graph.Params[i])
		}
		asInC.Funcs = append(asInC.Funcs, &ir.Func{Signature: sig})
	}
	written, err := interp.ParseArgs(asInC, name, words)
	if err != nil {
		return nil, err
	}
	f := u.Funcs[written.Func.Index]
	in := &interp.Input{Func: f.Graph.Signature, Args: make([]interp.Arg, len(f.supply))}
	for i, s := range slices.Backward(f.supply) { // an array follows its extents
		switch at := slices.Index(f.Written, i); {
		case at >= 0:
			in.Args[i] = written.Args[at]
		case s.extent < 0:
			if in.Args[i], err = u.firstValue(f, s.object); err != nil {
				return nil, err
			}
		case s.extent < len(in.Args[f.VarOf[s.object].ID].Extents):
			in.Args[i].Bits = uint64(in.Args[f.VarOf[s.object].ID].Extents[s.extent])
		}
	}
	return in, nil
}

// firstValue returns what a global holds when the program starts. A pointer leads to nothing.
func (u *Unit) firstValue(f *Func, o *tree.Object) (interp.Arg, error) {
	arg, count := interp.Arg{}, int64(1)
	for _, dim := range o.Dims {
		arg.Extents, count = append(arg.Extents, int(dim.Count)), count*dim.Count
		if count > interp.MaxCells {
			return arg, u.File.Source.Errorf(ir.Pos(o.Scope.Start+1), "%s is too large for the interpreter", o.Name)
		}
	}
	if o.Pointer {
		return arg, nil
	}
	known := o.Defined
	arg.Elements = make([]uint64, count)
	r := newReader(&unit{Unit: u}, f.Tree)
	for _, init := range o.Init {
		v, ok := r.pure(init.Value)
		known = known && ok && init.Place < count
		if known {
			var value *ir.Expr
			value, known = interp.Fold(as(o.Number.Type(), r.convert(v, o.Number)))
			if known {
				arg.Elements[init.Place] = value.Bits
			}
		}
	}
	switch {
	case !known:
		return arg, u.File.Source.Errorf(ir.Pos(o.Scope.Start+1),
			"the first value of %s is not known", o.Name).MendedBy(ir.OptionInput, "")
	case f.Vars[f.VarOf[o].ID].Boxed:
		arg.Extents = []int{1}
	case len(o.Dims) == 0:
		return interp.Arg{Bits: arg.Elements[0]}, nil
	}
	return arg, nil
}

package bril

import (
	"context"
	"slices"

	"transcheck/dataflow/analyses"
	"transcheck/ir"
	"transcheck/loopnest"
)

// A selector writes the instructions of a flattened function, all but its jumps and labels.
type selector struct {
	*emitter
	forest    *loopnest.Forest
	frequency []float64 // by node ID
	preds     []int     // likewise

	names      []string // by variable ID; a temporary has none until it is met
	taken      namespace
	constants  []*constant
	constantOf map[string]*constant // by literalName
}

// newSelector names the first variables as they were written.
func (e *emitter) newSelector(flat *ir.Func, written []variable) *selector {
	s := &selector{emitter: e, forest: loopnest.New(flat), taken: namespace{}, constantOf: map[string]*constant{}}
	s.frequency = frequencies(s.forest)
	s.preds = predecessorCounts(s.forest)
	s.names = make([]string, len(flat.Vars))
	for id, v := range flat.Vars {
		if id < len(written) {
			s.names[id] = s.taken.fresh(written[id].name)
		} else if v.Name != "" {
			s.names[id] = s.taken.fresh(v.Name)
		}
	}
	return s
}

func (s *selector) name(v *ir.Var) string {
	if s.names[v.ID] == "" {
		s.names[v.ID] = s.taken.fresh("tmp")
	}
	return s.names[v.ID]
}

// code returns the instructions of each node, by ID. A `br` still lacks its labels.
func (s *selector) code() ([][]instr, error) {
	f := s.forest.Func
	code := make([][]instr, len(f.Nodes))
	for _, n := range s.forest.Root.Nodes {
		code[n.ID] = s.node(n)
	}
	unset, err := analyses.ReadUnset(context.Background(), f)
	if err != nil {
		return nil, err
	}
	before := make([][]instr, len(f.Nodes))
	for _, v := range unset { // a variable of ir starts as zero, and one of Bril undefined
		before[f.Entry.ID] = append(before[f.Entry.ID], s.materialize(f.Entry, s.name(v), literal(v.Type, 0))...)
	}
	placer := newPlacer(s.forest, s.frequency)
	for _, c := range s.constants {
		for _, n := range placer.place(c.uses) {
			before[n.ID] = append(before[n.ID], s.materialize(n, c.name, c.value)...)
		}
	}
	for id, first := range before {
		code[id] = slices.Insert(code[id], 0, first...)
	}
	return code, nil
}

func (s *selector) node(n *ir.Node) []instr {
	if n.Src == nil {
		return nil
	}
	in, args := instr{pos: n.Pos, line: n.Line}, []*ir.Expr{n.Src}
	if n.Dst != nil && n.Dst.Op == ir.OpVar {
		in.dest, in.typ = s.name(n.Dst.Var), s.typeOf(n.Dst.Type, n.Pos)
	}
	switch {
	case n.Kind == ir.Cond:
		in.op = opBr
	case n.Kind == ir.Return:
		in.op = opRet
	case n.Kind == ir.Free:
		in.op = opFree
	case n.Kind == ir.New:
		in.op, args = opAlloc, n.Src.Args
	case n.Kind == ir.Call:
		in.op, in.funcs = s.callOf(n.Src.Callee)
		args = n.Src.Args
	case n.Dst.Op == ir.OpDeref:
		in.op, args = opStore, []*ir.Expr{n.Dst.Args[0], n.Src}
	case n.Src.Op == ir.OpConst && fitsConst(n.Src):
		return s.materialize(n, in.dest, n.Src)
	case len(n.Src.Args) == 0:
		in.op = opID
	default:
		in.op, _ = s.opcodeOf(n.Src)
		args = n.Src.Args
	}
	for _, arg := range args {
		if arg.Op == ir.OpVar {
			in.args = append(in.args, s.name(arg.Var))
		} else {
			in.args = append(in.args, s.literal(n, arg))
		}
	}
	return []instr{in}
}

func (s *selector) callOf(callee *ir.Signature) (opcode, []string) {
	switch {
	case callee == printSignature:
		return opPrint, nil
	case callee.Index == len(s.funcNames):
		return opInt2Char, nil
	}
	return opCall, s.funcNames[callee.Index : callee.Index+1]
}

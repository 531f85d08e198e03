package smt_test

import (
	"testing"

	"transcheck/internal/smt"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
	"transcheck/ir/text"
	"transcheck/prove/gen"
	"transcheck/solver"
)

// A replay follows one run of the interpreter symbolically.
type replay struct {
	*smt.State
	given  *smt.Term // the state is that of the input
	agrees *smt.Term // so far, the encoding has done what the interpreter did
}

// unknownFrame hides which variable is which, and which is exposed, in the hypothesis.
func unknownFrame(t *smt.Terms, fn *ir.Func) (*smt.Frame, *smt.Term) {
	frame := &smt.Frame{
		Terms:   t,
		ID:      func(v *ir.Var) *smt.Term { return t.Fun("id "+v.Name, smt.Int) },
		Exposed: func(v *ir.Var) *smt.Term { return t.Fun("exposed "+v.Name, smt.Bool) },
	}
	given := t.True
	for _, v := range fn.Vars {
		exposed := t.Bool(effects.AliasesIn(fn).Exposed(v))
		given = t.And(given, t.Eq(frame.ID(v), t.Int(int64(v.ID+1))), t.Eq(frame.Exposed(v), exposed))
	}
	return frame, given
}

// value returns the term for bits of an input, assuming what it must of a pointer.
func (r *replay) value(of *ir.Type, bits uint64) *smt.Term {
	if of.Kind != ir.Pointer || bits == 0 {
		return r.Const(of, bits)
	}
	k, _ := interp.Target(bits)
	p := r.Fun("pointer", smt.Int, r.Int(int64(k)))
	block, offset := r.Split(p)
	r.given = r.And(r.given, r.Eq(block, r.Int(int64(k+1))), r.Eq(offset, r.Int(0)))
	return p
}

func (r *replay) assume(x, y *smt.Term) { r.given = r.And(r.given, r.Eq(x, y)) }

func (r *replay) enter(fn *ir.Func, in *interp.Input) {
	r.Parts[smt.Next] = r.Int(int64(len(in.Cells) + 1))
	for k, cell := range in.Cells {
		block := r.Int(int64(k + 1))
		r.assume(r.Select(r.Parts[smt.Sizes], block), r.Int(int64(len(cell.Values))))
		r.assume(r.Freeable(block), r.Bool(cell.Heap))
		for offset, bits := range cell.Values {
			r.assume(r.Load(cell.Type, r.Select(r.Parts[smt.Heap], block), r.Int(int64(offset))), r.value(cell.Type, bits))
		}
	}
	for i, v := range fn.Vars {
		switch {
		case i >= len(fn.Params):
			r.Zero(v)
		case v.Type.IsFloat(): // a solver is slow to see through an equation between floats
			r.Set(v, r.Const(v.Type, in.Args[i].Bits))
		case v.Type.Kind != ir.Array:
			r.assume(r.Get(v), r.value(v.Type, in.Args[i].Bits))
		default:
			for k, extent := range r.Extents(v) {
				r.assume(extent, r.Int(int64(in.Args[i].Extents[k])))
			}
			for at, bits := range in.Args[i].Elements {
				r.assume(r.element(v, in.Args[i].Extents, at), r.value(v.Type.Element(), bits))
			}
		}
	}
}

func (r *replay) element(v *ir.Var, extents []int, at int) *smt.Term {
	subscripts := make([]*smt.Term, len(extents))
	for k := len(extents) - 1; k >= 0; k-- {
		subscripts[k], at = r.Int(int64(at%extents[k])), at/extents[k]
	}
	return r.Load(v.Type.Element(), r.Get(v), r.Index(subscripts...))
}

func (r *replay) expect(x *smt.Term, of *ir.Type, bits uint64) {
	if of.Kind != ir.Pointer {
		r.agrees = r.And(r.agrees, r.Eq(x, r.Const(of, bits)))
	}
}

func (r *replay) follow(fn *ir.Func, path []*ir.Node, result *interp.Result) {
	events := result.Events
	for i, n := range path {
		step := r.Exec(n.Stmt)
		if i == len(path)-1 && result.Status == interp.Fault {
			r.agrees = r.And(r.agrees, r.Not(step.OK))
			return
		}
		switch r.agrees = r.And(r.agrees, step.OK); n.Kind {
		case ir.Read:
			r.assume(step.Value, r.Const(n.Dst.Type, events[0].Value.Bits))
			events = events[1:]
		case ir.Write:
			r.expect(step.Value, n.Src.Type, events[0].Value.Bits)
			events = events[1:]
		case ir.Cond:
			if n.Succ[0] != n.Succ[1] {
				r.agrees = r.And(r.agrees, r.Eq(step.Value, r.Bool(path[i+1] == n.Succ[0])))
			}
		}
	}
	for i, array := range result.Arrays {
		for at, bits := range array.Elements {
			r.expect(r.element(fn.Params[i], array.Extents, at), fn.Params[i].Type.Element(), bits)
		}
	}
}

func TestStatementsAgreeWithTheInterpreter(t *testing.T) {
	client, g := solverNamed(t, "z3"), gen.New(1, gen.All&^gen.Calls)
	decided, faulted, kinds := 0, 0, map[ir.StmtKind]bool{}
	const anyRuns = 230 // after these, only the runs that fault, which are few
	for round := range 1200 {
		prog := g.Next().Program
		fn, path, final := prog.Funcs[0], []*ir.Node(nil), map[*ir.Var]uint64{}
		source := inputs.New(uint64(round), fn)
		for range round % 8 {
			source.Next()
		}
		in, options := source.Next()
		options.Steps, options.Observe = 30, func(s *interp.State) {
			path, kinds[s.Node.Kind] = append(path, s.Node), true
			if s.Node.Kind == ir.Exit {
				for _, v := range fn.Vars {
					if v.Type.Kind < ir.Pointer {
						final[v] = s.Value(v).Bits
					}
				}
			}
		}
		result := interp.Compile(prog).Run(t.Context(), in, options)
		if smt.NeedsObjects(prog) || result.Status == interp.Limit || gen.Used(prog)&gen.Arrays != 0 && len(in.String()) > 400 ||
			round >= anyRuns && result.Status != interp.Fault {
			continue
		}
		terms := smt.NewTerms()
		frame, given := smt.NewFrame(terms, fn), terms.True
		if round%2 == 0 {
			frame, given = unknownFrame(terms, fn)
		}
		r := &replay{State: frame.State("s"), given: given, agrees: terms.True}
		r.enter(fn, in)
		r.follow(fn, path, result)
		for _, v := range fn.Vars {
			if bits, ok := final[v]; ok {
				r.expect(r.Get(v), v.Type, bits)
			}
		}
		ask := func(p *smt.Term) smt.Answer {
			return client.Check(t.Context(), smt.Query{Formula: terms.And(r.given, p), Precision: smt.Exact, Effort: 100_000})
		}
		allows, strays := ask(r.agrees), ask(terms.Not(r.agrees))
		if allows.Status == solver.Unsat || strays.Status == solver.Sat {
			t.Errorf("allows the run: %v; allows another: %v\n%s%s",
				allows.Status == solver.Sat, strays.Status == solver.Sat, text.Format(prog), in)
		}
		if allows.Status == solver.Sat && strays.Status == solver.Unsat {
			decided++
			if result.Status == interp.Fault {
				faulted++
			}
		}
	}
	if decided < 200 || faulted < 10 || len(kinds) < 9 {
		t.Errorf("decided only %d runs, %d of them faults, with %d kinds of statement", decided, faulted, len(kinds))
	}
}

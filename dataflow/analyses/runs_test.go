package analyses

import (
	"fmt"
	"slices"
	"testing"

	"transcheck/dataflow"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/ir/inputs"
	"transcheck/ir/interp"
)

// A watcher sees each state of one call, with the node that it came from, and says what it finds untrue.
type watcher func(s *interp.State, previous *ir.Node) string

// watchRuns gives each call in runs of random programs its own watcher. The watchers count what they confirm.
func watchRuns(t *testing.T, least int, prepare func(f *ir.Func, confirmed *int) func() watcher) {
	t.Helper()
	type call struct {
		watch    watcher
		previous *ir.Node
	}
	confirmed := 0
	for prog := range programs(250) {
		makers, machine := map[*ir.Func]func() watcher{}, interp.Compile(prog)
		for _, f := range prog.Funcs {
			makers[f] = prepare(f, &confirmed)
		}
		generator := inputs.New(1, prog.Funcs[len(prog.Funcs)-1])
		for range 4 {
			var calls []call
			in, options := generator.Next()
			options.Steps, options.Observe = 300, func(s *interp.State) {
				if s.Depth == len(calls) {
					calls = append(calls, call{makers[s.Func](), s.Func.Entry})
				}
				c := &calls[s.Depth]
				if untrue := c.watch(s, c.previous); untrue != "" {
					t.Fatalf("before node %s, %s\n%s", s.Node.Name(), untrue, prog.Source.Text)
				}
				if c.previous = s.Node; s.Node == s.Func.Exit {
					calls = calls[:s.Depth]
				}
			}
			machine.Run(t.Context(), in, options)
		}
	}
	if confirmed < least {
		t.Errorf("runs confirmed only %d facts", confirmed)
	}
}

func addressOf(s *interp.State, x *ir.Var) uint64 {
	v, _ := s.Eval(&ir.Expr{Op: ir.OpAddr, Type: ir.PointerTo(x.Type), Args: []*ir.Expr{x.Ref}})
	return v.Bits
}

func TestConstantsHoldOnRuns(t *testing.T) {
	watchRuns(t, 10000, func(f *ir.Func, confirmed *int) func() watcher {
		c := NewConstants(f)
		in := solve(t, &c.Analysis, f).In
		watch := func(s *interp.State, _ *ir.Node) string {
			if in[s.Node.ID] == c.Lattice.Bottom() {
				return "which is thought unreachable"
			}
			for id, v := range in[s.Node.ID].All() {
				if l, known := v.Get(); known {
					if *confirmed++; !s.Value(f.Vars[id]).Same(interp.Value{Type: l.Type, Bits: l.Bits}) {
						return fmt.Sprintf("%s is not %s", f.Vars[id].Name, l.Expr())
					}
				}
			}
			return ""
		}
		return func() watcher { return watch }
	})
}

func TestPointersLeadOnlyWhereTheyMay(t *testing.T) {
	watchRuns(t, 500, func(f *ir.Func, confirmed *int) func() watcher {
		p, addressed := NewPointsTo(f), addressedVars(f)
		in := solve(t, &p.Analysis, f).In
		watch := func(s *interp.State, _ *ir.Node) string {
			for _, v := range f.Vars {
				if v.Type.Kind != ir.Pointer {
					continue
				}
				targets := in[s.Node.ID].Get(locationOf(v))
				if isNil := s.Value(v).Bits == 0; isNil && !targets.Has(nilLocation) || targets.Len() == 0 {
					return v.Name + " lacks a target"
				}
				for _, x := range addressed {
					if address := addressOf(s, x); address != 0 && s.Value(v).Bits == address {
						if *confirmed++; !p.MayPoint(in[s.Node.ID], v, x) {
							return v.Name + " points to " + x.Name
						}
					}
				}
			}
			return ""
		}
		return func() watcher { return watch }
	})
}

func TestDeadVariablesAreNotRead(t *testing.T) {
	watchRuns(t, 10000, func(f *ir.Func, confirmed *int) func() watcher {
		in, addressed := solve(t, &Live(f).Analysis, f).In, addressedVars(f)
		return func() watcher {
			dead := map[*ir.Var]bool{}
			return func(s *interp.State, previous *ir.Node) (untrue string) {
				delete(dead, effects.Def(previous.Stmt))
				for id, v := range f.Vars {
					if !in[s.Node.ID].Has(id) {
						dead[v] = true
						*confirmed++
					}
				}
				s.Node.Src.Walk(func(e *ir.Expr) {
					read := e.Var
					if e.Op == ir.OpDeref {
						pointer, ok := s.Eval(e.Args[0])
						for _, x := range addressed {
							if ok && addressOf(s, x) == pointer.Bits {
								read = x
							}
						}
					}
					if dead[read] && !effects.TakesAddress(s.Node.Stmt, read) {
						untrue = "the dead " + read.Name + " is read"
					}
				})
				return untrue
			}
		}
	})
}

func TestTheLastChangeReaches(t *testing.T) {
	watchRuns(t, 10000, func(f *ir.Func, confirmed *int) func() watcher {
		a, err := Reaching(f, 0)
		if err != nil {
			t.Fatal(err)
		}
		in := solve(t, &a.Analysis, f).In
		return func() watcher {
			held, changedAt := map[*ir.Var][]uint64{}, map[*ir.Var]*ir.Node{}
			return func(s *interp.State, previous *ir.Node) string {
				for _, v := range f.Vars {
					now := []uint64{s.Value(v).Bits}
					if v.Type.Kind == ir.Array {
						now = slices.Clone(s.Elements(v))
					}
					if previous == f.Entry || effects.Def(previous.Stmt) == v || !slices.Equal(now, held[v]) {
						held[v], changedAt[v] = now, previous
					}
					d := Definition{v, changedAt[v]}
					if *confirmed++; !slices.Contains(a.Universe, d) || !in[s.Node.ID].Has(slices.Index(a.Universe, d)) {
						return d.String() + " reaches"
					}
				}
				return ""
			}
		}
	})
}

func TestAvailableExpressionsKeepTheirValues(t *testing.T) {
	watchRuns(t, 10000, func(f *ir.Func, confirmed *int) func() watcher {
		a := Available(f)
		in := solve(t, &a.Analysis, f).In
		return func() watcher {
			computed := map[int]interp.Value{}
			return func(s *interp.State, _ *ir.Node) string {
				for i, e := range a.Universe {
					now, ok := s.Eval(e)
					if last, was := computed[i]; in[s.Node.ID].Has(i) {
						if *confirmed++; !was || e.Type.IsScalar() && (!ok || !now.Same(last)) {
							return e.String() + " is not available"
						}
					}
					if effects.Computes(s.Node.Stmt, e) {
						computed[i] = now
					}
				}
				return ""
			}
		}
	})
}

func TestBusyExpressionsGetComputed(t *testing.T) {
	type outcome struct {
		bits uint64
		ok   bool
	}
	watchRuns(t, 10000, func(f *ir.Func, confirmed *int) func() watcher {
		a := Busy(f)
		in := solve(t, &a.Analysis, f).In
		return func() watcher {
			promised := map[int]outcome{}
			return func(s *interp.State, _ *ir.Node) string {
				for i, e := range a.Universe {
					v, ok := s.Eval(e)
					if was, waiting := promised[i]; waiting && (was != outcome{v.Bits, ok} || s.Node == f.Exit) {
						return e.String() + " was not busy"
					}
					if in[s.Node.ID].Has(i) {
						promised[i] = outcome{v.Bits, ok}
						*confirmed++
					}
					if effects.Computes(s.Node.Stmt, e) {
						delete(promised, i)
					}
				}
				return ""
			}
		}
	})
}

func solve[T comparable](t *testing.T, a *dataflow.Analysis[T], f *ir.Func) *dataflow.Solution[T] {
	t.Helper()
	s, err := a.Solve(t.Context(), f, dataflow.Options[T]{})
	if err != nil {
		t.Fatal(err)
	}
	return s
}

func addressedVars(f *ir.Func) (vars []*ir.Var) {
	effects.AliasesIn(f).EachAliased(func(v *ir.Var) { vars = append(vars, v) })
	return vars
}

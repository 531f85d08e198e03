package equiv

import (
	"fmt"

	"transcheck/ctl/graph"
	"transcheck/ir"
	"transcheck/ir/diff"
)

// Sides index whatever comes in pairs.
const (
	Old = 0
	New = 1
)

// A symbol is a name that either program gives to a function with a body, or to a global.
type symbol struct {
	id      int32
	name    string
	funcs   [2]*ir.Func // by side; nil where there is none
	globals [2]*ir.Global

	// isPair says that both programs have it, with one type. Its versions are then compared with each other.
	// Any other function counts as a part of those that call it.
	isPair  bool
	changed bool // its own versions differ, whatever those that they name do

	uses, users  []*symbol // what either version names, and the reverse
	addressTaken bool
	callsUnknown bool // either version calls code that we cannot see, which may use all that has escaped

	target   *target // if it is under test
	obstacle string  // why nothing that uses it can be proved, if so; it fits after its name and a comma
}

// symbols are those of two programs.
type symbols struct {
	progs   [2]*ir.Program
	same    diff.Comparer
	all     []*symbol // the old program's first, in its order
	funcs   map[string]*symbol
	globals map[string]*symbol
}

func newSymbols(progs [2]*ir.Program) *symbols {
	ss := &symbols{progs: progs, funcs: make(map[string]*symbol, len(progs[Old].Funcs)), globals: map[string]*symbol{}}
	for side, prog := range progs {
		for _, f := range prog.Funcs {
			ss.named(ss.funcs, f.Name).funcs[side] = f
		}
		for _, g := range prog.Globals {
			ss.named(ss.globals, g.Var.Name).globals[side] = g
		}
	}
	for _, s := range ss.all {
		ss.compareVersions(s)
	}
	return ss
}

func (ss *symbols) named(table map[string]*symbol, name string) *symbol {
	if table[name] == nil {
		table[name] = ss.add(name)
	}
	return table[name]
}

func (ss *symbols) add(name string) *symbol {
	s := &symbol{id: int32(len(ss.all)), name: name}
	ss.all = append(ss.all, s)
	return s
}

func (ss *symbols) compareVersions(s *symbol) {
	f, g := s.funcs[Old], s.funcs[New]
	v, w := s.globals[Old], s.globals[New]
	switch {
	case f != nil && g != nil:
		s.isPair = ss.same.SameSignature(f.Signature, g.Signature)
		s.changed = !ss.same.Identical(f, g)
	case v != nil && w != nil:
		s.isPair = ss.same.SameType(v.Var.Type, w.Var.Type) && sameSize(v.Var.Type, w.Var.Type)
		s.changed = !ss.same.SameGlobal(v, w)
	default:
		s.changed = true
	}
}

func sameSize(t, u *ir.Type) bool {
	size, known := t.Size()
	other, otherKnown := u.Size()
	return size == other || !known || !otherKnown
}

// isExported reports whether one of the programs defines the symbol for other files to use.
func (s *symbol) isExported(side int) bool {
	if f := s.funcs[side]; f != nil {
		return !f.Internal
	}
	return s.globals[side] != nil && s.globals[side].Linkage == ir.Exported
}

// hasEscaped reports whether code that we cannot see may use the symbol.
func (s *symbol) hasEscaped() bool { return s.addressTaken || s.isExported(Old) }

// isConstantNumber reports whether each version is a number that is known, as a macro is.
func (s *symbol) isConstantNumber() bool {
	return s.globals[Old].Var.Constant() != nil && s.globals[New].Var.Constant() != nil
}

func (s *symbol) isFunc() bool { return s.funcs[Old] != nil || s.funcs[New] != nil }

// link fills in what each symbol uses.
func (ss *symbols) link() {
	lastUser := make([]*symbol, len(ss.all))
	for _, s := range ss.all {
		visit := func(e *ir.Expr) {
			if e.Op == ir.OpCall && e.Callee.Index < 0 && !e.Callee.Library {
				s.callsUnknown = true
			}
			used := ss.namedBy(e)
			if used == nil {
				return
			}
			used.addressTaken = used.addressTaken || e.Op == ir.OpFunc
			if lastUser[used.id] != s {
				lastUser[used.id] = s
				s.uses = append(s.uses, used)
				used.users = append(used.users, s)
			}
		}
		for side := range ss.progs {
			s.walk(side, visit)
		}
	}
}

// namedBy returns the symbol that an expression itself names, or nil.
func (ss *symbols) namedBy(e *ir.Expr) *symbol {
	switch {
	case e.Op == ir.OpVar && e.Var.Global != nil:
		return ss.globals[e.Var.Global.Var.Name]
	case e.Callee != nil && e.Callee.Index >= 0:
		return ss.funcs[e.Callee.Name]
	}
	return nil
}

// walk visits the expressions of one version: initial values, or statements and the globals that extents may name.
func (s *symbol) walk(side int, visit func(*ir.Expr)) {
	if g := s.globals[side]; g != nil {
		for _, init := range g.Init {
			init.Value.Walk(visit)
		}
	}
	f := s.funcs[side]
	if f == nil {
		return
	}
	for _, v := range f.Vars {
		visit(v.Ref)
	}
	for n := range f.All() {
		n.Walk(visit)
	}
}

// usersOf marks, by ID, some symbols and all that use them, however indirectly.
func (ss *symbols) usersOf(roots ...*symbol) []bool {
	return ss.closure(func(s *symbol) []*symbol { return s.users }, roots)
}

// usedBy marks some symbols and all that they use.
func (ss *symbols) usedBy(roots ...*symbol) []bool {
	return ss.closure(func(s *symbol) []*symbol { return s.uses }, roots)
}

func (ss *symbols) closure(next func(*symbol) []*symbol, roots []*symbol) []bool {
	reached := make([]bool, len(ss.all))
	graph.Reachable(reached, func(s *symbol) int32 { return s.id }, next, roots...)
	return reached
}

func (ss *symbols) where(test func(*symbol) bool) (found []*symbol) {
	for _, s := range ss.all {
		if test(s) {
			found = append(found, s)
		}
	}
	return found
}

// checkKept returns an error unless the new program has, with the same type, a symbol that the old one exports.
func (ss *symbols) checkKept(s *symbol) error {
	old, version := ss.progs[Old].Source, ss.progs[New].Source
	f, g := s.funcs[Old], s.funcs[New]
	v, w := s.globals[Old], s.globals[New]
	switch {
	case !s.isExported(Old) || s.isExported(New) && s.isPair:
		return nil
	case f != nil && g == nil:
		return old.Errorf(f.Entry.Pos, "%s has no function %s", version.Name, s.name)
	case f != nil && g.Internal:
		return version.Errorf(g.Entry.Pos, "%s cannot be compared with its original: other files can no longer call it", s.name)
	case f != nil:
		return ss.checkSignature(f, g)
	case !s.isExported(New):
		return old.Errorf(v.Var.Pos, "%s defines no global %s for other files to use", version.Name, s.name)
	}
	return version.Errorf(w.Var.Pos, "%s cannot be compared with its original: it has %s", s.name, otherType(w.Var.Type, v.Var.Type))
}

// checkSignature returns an error unless g can be called as f is.
func (ss *symbols) checkSignature(f, g *ir.Func) error {
	var cause string
	switch {
	case ss.same.SameSignature(f.Signature, g.Signature):
		return nil
	case len(f.Params) != len(g.Params):
		cause = fmt.Sprintf("it has %d parameters, not %d", len(g.Params), len(f.Params))
	case f.Variadic != g.Variadic:
		cause = "only one of the two takes further arguments"
	case !ss.same.SameType(f.Result, g.Result):
		cause = "it returns " + contrast(g.Result, f.Result)
	default:
		for i, v := range f.Params {
			if w := g.Params[i]; cause == "" && !ss.same.SameType(v.Type, w.Type) {
				cause = fmt.Sprintf("its parameter %s has %s", w.Name, otherType(w.Type, v.Type))
			}
		}
	}
	return ss.progs[New].Source.Errorf(g.Entry.Pos, "%s cannot be compared with its original: %s", g.Name, cause)
}

func otherType(is, was *ir.Type) string { return "the type " + contrast(is, was) }

// contrast names two types that differ, of which nil is nothing.
func contrast(is, was *ir.Type) string {
	names := [2]string{"nothing", "nothing"}
	for i, t := range []*ir.Type{is, was} {
		if t != nil {
			names[i] = t.String()
		}
	}
	if names[0] == names[1] {
		return names[0] + ", in which a structure has other members"
	}
	return names[0] + ", not " + names[1]
}

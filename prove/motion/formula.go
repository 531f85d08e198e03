package motion

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// A formula is a condition in a small core of the logic, with its macros expanded. It means exactly what the condition
// does. Equal formulas are one pointer, so `inside(h)` is the same wherever and however it was spelled.
type formula struct {
	op   formulaOp
	args []*formula
	v    *ir.Var  // the node of an at; the variable of an exists
	edge ctl.Edge // of a neighbour
	path

	predicate typing.Predicate // of an atom
	pattern   *statement       // of the atom `stmt`

	key     string    // tells it from all others
	text    string    // as the rule wrote it; empty for a part that the translation made
	isMacro bool      // the text is the use of a macro
	free    []*ir.Var // its metavariables
}

type formulaOp uint8

const (
	and formulaOp = iota // with no operands, true
	or                   // with none, false
	not
	at
	exists
	neighbour // EX or EY
	until     // U, W or S
	atom
)

// A path says which paths a temporal operator is about.
type path struct{ past, all, weak bool }

// any reports whether test holds of f or of a part of it.
func (f *formula) any(test func(*formula) bool) bool {
	return test(f) || slices.ContainsFunc(f.args, func(arg *formula) bool { return arg.any(test) })
}

func (f *formula) isTemporal() bool { return f.op == neighbour || f.op == until }

// isInevitable reports whether f is A[p U q], so that each path comes to q.
func (f *formula) isInevitable() bool { return f.op == until && f.path == path{all: true} }

// saysReached reports whether f is `EO entry`, which holds wherever a run comes.
func (f *formula) saysReached() bool {
	return f.op == until && f.path == paths[ctl.EO] && f.args[0].op == and && len(f.args[0].args) == 0 && f.args[1].predicate.Name == "entry"
}

// conjuncts returns formulas whose conjunction is f.
func (c *claim) conjuncts(f *formula) (list []*formula) {
	switch f.op {
	case and:
		for _, arg := range f.args {
			list = append(list, c.conjuncts(arg)...)
		}
	case at:
		for _, part := range c.conjuncts(f.args[0]) {
			list = append(list, c.at(part, f.v))
		}
	default:
		list = []*formula{f}
	}
	return list
}

// intern returns the one formula that is like f. The label says what an atom is.
func (c *claim) intern(f formula, label string) *formula {
	keys := []string{fmt.Sprint(f.op, f.edge, f.path), label}
	for _, arg := range f.args {
		keys = append(keys, arg.key)
		f.free = append(f.free, arg.free...)
	}
	if f.v != nil {
		keys = append(keys, f.v.Name)
		f.free = append(f.free, f.v)
	}
	whole := strings.Join(keys, "\x00")
	if c.interned[whole] == nil {
		f.key = fmt.Sprint("formula ", len(c.formulas), " ", label)
		f.free = slices.DeleteFunc(distinct(f.free), func(v *ir.Var) bool { return f.op == exists && v == f.v })
		c.interned[whole] = &f
		c.formulas = append(c.formulas, &f)
	}
	return c.interned[whole]
}

func distinct[T comparable](list []T) (made []T) {
	for _, item := range list {
		if !slices.Contains(made, item) {
			made = append(made, item)
		}
	}
	return made
}

func (c *claim) and(args ...*formula) *formula { return c.intern(formula{op: and, args: args}, "") }

func (c *claim) or(args ...*formula) *formula { return c.intern(formula{op: or, args: args}, "") }

func (c *claim) not(f *formula) *formula {
	if f.op == not {
		return f.args[0]
	}
	return c.intern(formula{op: not, args: []*formula{f}}, "")
}

func (c *claim) at(f *formula, node *ir.Var) *formula {
	return c.intern(formula{op: at, args: []*formula{f}, v: node}, "")
}

// neighbour returns EX f, AX f, EY f or AY f.
func (c *claim) neighbour(p path, edge ctl.Edge, f *formula) *formula {
	if p.all {
		return c.not(c.neighbour(path{past: p.past}, edge, c.not(f)))
	}
	return c.intern(formula{op: neighbour, path: p, edge: edge, args: []*formula{f}}, "")
}

func (c *claim) until(p path, holds, goal *formula) *formula {
	return c.intern(formula{op: until, path: p, args: []*formula{holds, goal}}, "")
}

func (c *claim) predicate(name string, terms ...*ir.Expr) *formula {
	return c.predicateOfType(name, nil, terms)
}

func (c *claim) predicateOfType(name string, of *ir.Type, terms []*ir.Expr) *formula {
	made := formula{op: atom, predicate: typing.Predicate{Name: name, Terms: terms, Type: of}, free: typing.VarsOf(terms...)}
	label := fmt.Sprintf("%s%q", name, terms)
	if of != nil {
		label += of.String()
	}
	return c.intern(made, label)
}

// unknown returns an atom of which nothing is known, and that is like no other.
func (c *claim) unknown(s scope) *formula {
	free := slices.SortedFunc(maps.Values(s.renamed), func(a, b *ir.Var) int { return strings.Compare(a.Name, b.Name) })
	return c.intern(formula{op: atom, free: free}, fmt.Sprint("unknown ", len(c.formulas)))
}

func (c *claim) matches(p *statement) *formula {
	return c.intern(formula{op: atom, pattern: p, free: p.metas()}, "stmt "+p.written.String())
}

// inside returns the standard macro of that name, which says where `before_loop` inserts.
func (c *claim) inside(head *ir.Var) *formula {
	isHead := c.predicate("node", head.Ref)
	reached, passed := c.until(paths[ctl.EO], c.and(), c.predicate("entry")), c.until(paths[ctl.AO], c.and(), isHead)
	dominated := c.and(reached, passed)
	goesRound := c.until(paths[ctl.EU], dominated, isHead)
	made := c.and(dominated, c.neighbour(paths[ctl.EX], ctl.AnyEdge, goesRound))
	reached.describe("EO entry", false)
	passed.describe("AO node("+head.Name+")", false)
	dominated.describe("dom("+head.Name+")", true)
	goesRound.describe("E[dom("+head.Name+") U node("+head.Name+")]", false)
	made.describe("inside("+head.Name+")", true)
	return made
}

// live returns the standard macro of that name.
func (c *claim) live(x *ir.Var) *formula {
	made := c.until(path{}, c.not(c.predicate("def", x.Ref)), c.predicate("use", x.Ref))
	made.describe("live("+x.Name+")", true)
	return made
}

// describe gives f a text, unless it has as good a one.
func (f *formula) describe(text string, isMacro bool) {
	if f.text == "" || isMacro && !f.isMacro {
		f.text, f.isMacro = text, isMacro
	}
}

// A scope is where a part of the condition stands.
type scope struct {
	renamed map[*ir.Var]*ir.Var // each quantifier gets a variable with a name of its own
	negated bool
	varies  bool // it is under a temporal operator or a universal quantifier, so it is asked of more than one node
}

func (s scope) not() scope {
	s.negated = !s.negated
	return s
}

func (s scope) name(v *ir.Var) *ir.Var {
	if renamed := s.renamed[v]; renamed != nil {
		return renamed
	}
	return v
}

func (c *claim) translate(f *syntax.Formula, s scope) *formula {
	var made *formula
	switch f.Op {
	case ctl.True:
		return c.and()
	case ctl.False:
		return c.or()
	case ctl.Not:
		made = c.not(c.translate(f.Args[0], s.not()))
	case ctl.And:
		made = c.and(c.translateEach(f.Args, s)...)
	case ctl.Or:
		made = c.or(c.translateEach(f.Args, s)...)
	case ctl.Implies:
		made = c.or(c.not(c.translate(f.Args[0], s.not())), c.translate(f.Args[1], s))
	case ctl.At:
		made = c.at(c.translate(f.Args[0], s), s.name(f.Var))
	case ctl.Exists, ctl.Forall:
		return c.quantified(f, s)
	case ctl.Atom:
		made = c.atom(f, s)
	default:
		s.varies = true
		made = c.temporal(f, c.translateEach(f.Args, s), s)
	}
	made.describe(f.String(), f.Macro != nil)
	return made
}

func (c *claim) translateEach(list []*syntax.Formula, s scope) (made []*formula) {
	for _, f := range list {
		made = append(made, c.translate(f, s))
	}
	return made
}

// quantified drops the quantifier of a node that has one value for each match, which then counts as the rule's own.
func (c *claim) quantified(f *syntax.Formula, s scope) *formula {
	v := c.newMeta(f.Var.Name, f.Var.Meta)
	isExistential := (f.Op == ctl.Exists) != s.negated
	inner := scope{renamed: map[*ir.Var]*ir.Var{}, negated: s.negated, varies: s.varies || !isExistential}
	maps.Copy(inner.renamed, s.renamed)
	inner.renamed[f.Var] = v
	if v.Meta == ir.MetaNode && !inner.varies {
		c.nodes = append(c.nodes, v)
		return c.translate(f.Args[0], inner)
	}
	c.quantifiers[v] = true
	body := c.translate(f.Args[0], inner)
	if f.Op == ctl.Exists {
		return c.intern(formula{op: exists, v: v, args: []*formula{body}}, "")
	}
	return c.not(c.intern(formula{op: exists, v: v, args: []*formula{c.not(body)}}, ""))
}

var paths = map[ctl.Op]path{
	ctl.EX: {}, ctl.EU: {}, ctl.EF: {}, ctl.EG: {}, ctl.EW: {weak: true},
	ctl.AX: {all: true}, ctl.AU: {all: true}, ctl.AF: {all: true}, ctl.AG: {all: true}, ctl.AW: {all: true, weak: true},
	ctl.EY: {past: true}, ctl.ES: {past: true}, ctl.EO: {past: true}, ctl.EH: {past: true},
	ctl.AY: {past: true, all: true}, ctl.AS: {past: true, all: true}, ctl.AO: {past: true, all: true}, ctl.AH: {past: true, all: true},
}

func (c *claim) temporal(f *syntax.Formula, args []*formula, s scope) *formula {
	switch p := paths[f.Op]; f.Op {
	case ctl.EX, ctl.AX, ctl.EY, ctl.AY:
		return c.neighbour(p, f.Edge, args[0])
	case ctl.EU, ctl.AU, ctl.EW, ctl.AW, ctl.ES, ctl.AS:
		return c.until(p, args[0], args[1])
	case ctl.EF, ctl.AF, ctl.EO, ctl.AO:
		return c.until(p, c.and(), args[0])
	case ctl.EG, ctl.AG, ctl.EH, ctl.AH:
		return c.not(c.until(path{past: p.past, all: !p.all}, c.and(), c.not(args[0])))
	case ctl.FollowedBy:
		everyPast := paths[ctl.AS]
		since := c.neighbour(everyPast, ctl.AnyEdge, c.until(everyPast, args[1], args[0]))
		since.describe(f.String(), false) // after the entry, the two hold at the same nodes of a run
		return c.and(c.neighbour(paths[ctl.EY], ctl.AnyEdge, c.and()), since)
	case ctl.PrecededBy:
		return c.neighbour(paths[ctl.AX], ctl.AnyEdge, c.until(paths[ctl.AW], args[1], args[0]))
	}
	return c.unknown(s)
}

func (c *claim) atom(f *syntax.Formula, s scope) *formula {
	switch {
	case f.Macro != nil:
		if f.Why != nil {
			c.analyses = append(c.analyses, f.Macro)
		}
		return c.translate(f.Body, s)
	case f.Stmt != nil && f.Stmt.Form == syntax.Simple:
		return c.matches(c.conditionPattern(f.Stmt.Stmt, s))
	case f.Stmt != nil || f.Dep != nil:
		return c.unknown(s)
	}
	c.namesExit = c.namesExit || f.Name == "exit" && !s.negated
	terms := make([]*ir.Expr, len(f.Terms))
	for i, term := range f.Terms {
		renamed := s.rename(term)
		if !c.isDefinite(renamed) {
			return c.unknown(s)
		}
		terms[i] = c.abstract(renamed)
	}
	return c.predicateOfType(f.Name, f.Type, terms)
}

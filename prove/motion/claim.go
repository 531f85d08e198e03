package motion

import (
	"errors"
	"slices"

	"transcheck/ir"
	"transcheck/prove/internal/typing"
	"transcheck/trans/syntax"
)

// A claim is one case of a rule, in the form that a proof works on.
type claim struct {
	source          *syntax.Case
	nodes, operands []*ir.Var // the metavariables that have one value for a whole match
	actions         []*action
	condition       *formula // with what the actions ask of their nodes
	// bypass is the action that lets the new program pass by a node of the old one, or nil. It is a remove_edge with
	// its add_edge, or an insertion that ends in a test, which takes that node's place.
	bypass *action
	fresh  map[*ir.Var]bool
	moved  []*ir.Var // the program's variables whose values may differ between the two runs
	other  *ir.Var   // any variable, if the claim only inserts; else nil

	formulas    []*formula // each after its parts
	interned    map[string]*formula
	quantifiers map[*ir.Var]bool
	hidden      map[string]*ir.Var // by text, the parts of patterns that have become metavariables
	names       map[string]bool
	literals    typing.Literals
	namesExit   bool
	analyses    []*syntax.Macro

	universe   *typing.Universe
	predicates []*predicate
	lemmas     []*lemma
}

// An action is one of the rule's, with its patterns as a proof reads them.
type action struct {
	*syntax.Action
	old      *statement // of a Replace; nil if it matches any statement
	new      []*statement
	from, to *ir.Expr // of `in`; or the two sources, if a Replace changes nothing but the source of a store or an event
	landing  *ir.Var  // where the edge of a remove_edge leads afterwards
	inside   *formula // the loop of a before_loop
}

var errActions = errors.New("this method covers rules that move assignments and tests, and redirect one edge")

func newClaim(rc *syntax.Case) (*claim, error) {
	c := &claim{
		source: rc, fresh: map[*ir.Var]bool{}, interned: map[string]*formula{}, quantifiers: map[*ir.Var]bool{},
		hidden: map[string]*ir.Var{}, names: map[string]bool{}, literals: typing.Literals{},
	}
	for _, v := range rc.Metas {
		c.names[v.Name] = true
		if v.Meta == ir.MetaNode {
			c.nodes = append(c.nodes, v)
		} else if typing.IsOperand(v) {
			c.operands = append(c.operands, v)
		}
	}
	var parts []*formula
	for _, a := range rc.Actions {
		made := &action{Action: a}
		fit := c.readAction(made, rc.Actions)
		if fit == nil {
			return nil, errActions
		}
		parts = append(parts, c.at(fit, a.Node))
		if a.Kind != syntax.AddEdge {
			c.actions = append(c.actions, made)
		}
	}
	if !c.findBypass() || !c.hasOneLoop() {
		return nil, errActions
	}
	if rc.If != nil {
		parts = append(parts, c.at(c.translate(rc.If, scope{}), rc.Actions[0].Node))
	}
	c.condition = c.and(parts...)
	c.findVariables()
	c.listPredicates()
	c.listLemmas()
	return c, c.makeUniverse()
}

// readAction fills an action in, and returns what it asks of its node; nil if the method does not cover it.
func (c *claim) readAction(a *action, all []*syntax.Action) *formula {
	if a.IsNested() || !c.readReplacement(a) {
		return nil
	}
	isStatement := c.not(c.or(c.predicate("entry"), c.predicate("exit")))
	switch a.Kind {
	case syntax.Replace:
		if a.old == nil {
			return isStatement
		}
		return c.matches(a.old)
	case syntax.ReplaceIn:
		if !c.isDefinite(a.OldExpr) || !c.isDefinite(a.NewExpr) {
			return nil
		}
		a.from, a.to = c.literals.Named(c.abstract(a.OldExpr), &c.operands), c.abstract(a.NewExpr)
		return isStatement
	case syntax.Remove:
		return isStatement
	case syntax.BeforeLoop:
		a.inside = c.inside(a.Node)
		return isStatement // as the head of a loop is
	case syntax.AddEdge:
		if partner(a.Action, syntax.RemoveEdge, all) != nil {
			return c.and()
		}
	case syntax.RemoveEdge:
		if added := partner(a.Action, syntax.AddEdge, all); added != nil && added.To != a.To {
			a.landing = added.To
			return c.hasEdge(a)
		}
	case syntax.SplitEdge:
		return c.hasEdge(a)
	}
	return nil
}

func (c *claim) hasEdge(a *action) *formula {
	return c.and(c.not(c.predicate("exit")), c.neighbour(path{}, syntax.EdgeOf(a.Edge), c.predicate("node", a.To.Ref)))
}

// partner returns the only action of a kind, if it is about the same way out of the same node as a.
func partner(a *syntax.Action, kind syntax.ActionKind, all []*syntax.Action) *syntax.Action {
	found := slices.DeleteFunc(slices.Clone(all), func(b *syntax.Action) bool { return b.Kind != kind })
	if len(found) != 1 || found[0].Node != a.Node || found[0].Edge != a.Edge {
		return nil
	}
	return found[0]
}

// readReplacement reads the statements of an action, and reports whether the method covers them.
func (c *claim) readReplacement(a *action) bool {
	if a.Kind == syntax.Replace && a.Old[0].Form == syntax.Simple {
		a.old = c.statement(a.Old[0].Stmt)
		a.old.source = c.literals.Named(a.old.source, &c.operands)
	}
	for i, p := range a.New {
		s := &statement{isOld: true}
		if p.Form == syntax.Simple {
			s = c.statement(p.Stmt)
		} else if a.Kind != syntax.Replace || a.Old[0].Form != syntax.Named || a.Old[0].Var != p.Var {
			return false
		}
		if a.old != nil && changesOnlySource(a.old, s) {
			a.from, a.to = a.old.source, s.source
			s = &statement{isOld: true}
		}
		isLastTest := s.kind == ir.Cond && s.source != nil && i == len(a.New)-1
		if s.isOld && a.keeps() || !s.isOld && s.kind != ir.Skip && !s.assigns() && !isLastTest {
			return false
		}
		a.new = append(a.new, s)
	}
	return true
}

// changesOnlySource reports whether two statements write, return or store in one place.
func changesOnlySource(old, made *statement) bool {
	sameEffect := old.kind == ir.Write || old.kind == ir.Return || old.place != nil && old.place.Equal(made.place)
	return sameEffect && old.kind == made.kind && old.source != nil && made.source != nil
}

// keeps reports whether the old statement is among the new ones, though perhaps with another source.
func (a *action) keeps() bool {
	return slices.ContainsFunc(a.new, func(s *statement) bool { return s.isOld })
}

func (a *action) isOnEdge() bool {
	return a.Kind == syntax.SplitEdge || a.Kind == syntax.BeforeLoop || a.Kind == syntax.RemoveEdge
}

// addsNodes reports whether the action puts a node beside the old ones.
func (a *action) addsNodes() bool { return len(a.new) > 1 || len(a.new) == 1 && a.isOnEdge() }

// test returns the condition that the new statements end in, or nil.
func (a *action) test() *statement {
	if last := len(a.new) - 1; last >= 0 && a.new[last].kind == ir.Cond {
		return a.new[last]
	}
	return nil
}

// target returns the node that the edges of an action lead to.
func (a *action) target() *ir.Var {
	if a.Kind == syntax.BeforeLoop {
		return a.Node
	}
	return a.To
}

// findBypass reports false if there is a bypass, and another action changes the graph's shape. Which nodes the new
// edges lead to would then depend on the order of the edits.
func (c *claim) findBypass() bool {
	for _, a := range c.actions {
		if a.landing != nil || a.isOnEdge() && a.test() != nil {
			c.bypass = a
		}
	}
	return c.bypass == nil || !slices.ContainsFunc(c.actions, func(a *action) bool {
		return a != c.bypass && (a.addsNodes() || a.isOnEdge() || a.Kind == syntax.Remove)
	})
}

// hasOneLoop reports whether all `before_loop` actions name one loop. One may move the head of another.
func (c *claim) hasOneLoop() bool {
	var heads []*ir.Var
	for _, a := range c.actions {
		if a.Kind == syntax.BeforeLoop {
			heads = append(heads, a.Node)
		}
	}
	return len(distinct(heads)) <= 1
}

// replacements returns the new statements of all actions.
func (c *claim) replacements() (list []*statement) {
	for _, a := range c.actions {
		list = append(list, a.new...)
	}
	return slices.DeleteFunc(list, func(s *statement) bool { return s.source == nil })
}

// patterns returns the statements that the actions and the condition look for.
func (c *claim) patterns() (list []*statement) {
	for _, f := range c.formulas {
		if f.pattern != nil {
			list = append(list, f.pattern)
		}
	}
	return list
}

// isClosed reports whether each of some metavariables has one value for a whole match.
func (c *claim) isClosed(vars []*ir.Var) bool {
	return !slices.ContainsFunc(vars, func(v *ir.Var) bool { return c.quantifiers[v] })
}

func (c *claim) findVariables() {
	for _, f := range c.conjuncts(c.condition) {
		for f.op == at {
			f = f.args[0]
		}
		if f.predicate.Name == "fresh" {
			c.fresh[f.predicate.Terms[0].Var] = true
		}
	}
	changed := c.replacements()
	for _, a := range c.actions {
		if a.old != nil {
			changed = append(changed, a.old)
		} else if a.Kind == syntax.Remove || a.Kind == syntax.Replace && !a.keeps() {
			changed = append(changed, c.patterns()...)
		}
	}
	for _, s := range changed {
		if s.target != nil && !c.fresh[s.target] && !c.quantifiers[s.target] {
			c.moved = append(c.moved, s.target)
		}
	}
	c.moved = distinct(c.moved)
	if c.onlyInserts() {
		c.other = c.newMeta("y", ir.MetaVar)
	}
}

// movesVerbatim reports whether each new assignment to a variable of the program is one that the rule matched. Such a
// variable holds only values that the old program gives it, so what the engine knows of its aliases stays true.
func (c *claim) movesVerbatim() bool {
	return !slices.ContainsFunc(c.replacements(), func(s *statement) bool {
		isMatched := func(a *action) bool { return a.old != nil && a.old.written.Equal(s.written) }
		return s.target != nil && !c.fresh[s.target] && !slices.ContainsFunc(c.actions, isMatched)
	})
}

// An alternative is a condition, for one of the ways in which the claim's may hold.
type alternative struct {
	condition *formula
	choices   []string
}

// alternatives splits the condition at each `or` between shapes of the graph, since each needs its own invariant.
func (c *claim) alternatives() []alternative {
	const most = 16
	list := []alternative{{condition: c.and()}}
	for _, part := range c.conjuncts(c.condition) {
		sides := c.shapes(part)
		if len(sides) < 2 || len(sides)*len(list) > most {
			sides = []*formula{part}
		}
		var longer []alternative
		for _, a := range list {
			for _, side := range sides {
				made := alternative{c.and(a.condition, side), slices.Clip(a.choices)}
				if side != part {
					made.choices = append(made.choices, side.text)
				}
				longer = append(longer, made)
			}
		}
		list = longer
	}
	return list
}

// shapes returns the sides of an `or`, if more than one of them speaks of the paths at a named node.
func (c *claim) shapes(f *formula) (sides []*formula) {
	if f.op == at {
		for _, side := range c.shapes(f.args[0]) {
			placed := c.at(side, f.v)
			placed.describe(side.text, side.isMacro)
			sides = append(sides, placed)
		}
		return sides
	}
	count := 0
	for _, side := range f.args {
		if side.any(func(part *formula) bool { return part.op == at && part.any((*formula).isTemporal) }) {
			count++
		}
	}
	if f.op != or || count < 2 {
		return nil
	}
	return f.args
}

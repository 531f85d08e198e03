package trans

import (
	"math/bits"
	"slices"
	"sync"

	"transcheck/ctl"
	"transcheck/ir"
	"transcheck/trans/pattern"
	"transcheck/trans/syntax"
)

// A compiler turns syntax trees into the checker's formulas, each once. Its zero value is ready for use.
type compiler struct {
	mu         sync.Mutex
	logic      ctl.Logic
	formulas   map[*syntax.Formula]*ctl.Formula
	rules      map[*syntax.Rule]*rule
	checklists map[any]*checklist
	guarded    map[*syntax.Dep]bool // see guardedDeps
	literal    bool                 // take no shortcuts for standard macros; for tests
}

// A rule is a compiled syntax.Rule.
type rule struct {
	*syntax.Rule
	cases []*ruleCase
	needs opSet // those of all its cases
}

type ruleCase struct {
	*syntax.Case
	rule  string
	vars  []ctl.Var // the metavariables that a match binds
	first *syntax.Action
	needs opSet // the operators without which a statement cannot fit a first `in` action
	// fit is the first action's pattern, and direct the same where it looks at one node alone.
	fit    *ctl.Formula
	direct *atom
	whole  *ctl.Formula // every action's pattern, and the condition
	chosen *ctl.Formula // whole, and the `choose` clause
	// hint follows from whole, and hintChosen from chosen. They say more directly where the first action can be.
	hint, hintChosen *ctl.Formula
	// rest and restChosen leave out the first pattern if it is direct, since that is matched directly.
	rest, restChosen *ctl.Formula
	// isLoopRule says that the case rewrites several nodes or marks a loop, so that a loop which it starts at is its subject.
	isLoopRule bool
	isNested   bool // its one action has nested statements
	memory     memoryUse
	guarded    []*syntax.Dep // see guardedDeps
}

func (c *compiler) formula(f *syntax.Formula) *ctl.Formula {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.lower(f)
}

func (c *compiler) rule(r *syntax.Rule) *rule {
	c.mu.Lock()
	defer c.mu.Unlock()
	if c.rules[r] == nil {
		made := &rule{Rule: r}
		for _, one := range r.Cases {
			lowered := c.lowerCase(r.Name, one)
			made.cases, made.needs = append(made.cases, lowered), made.needs|lowered.needs
		}
		remember(&c.rules, r, made)
	}
	return c.rules[r]
}

func remember[K comparable, V any](table *map[K]V, key K, value V) V {
	if *table == nil {
		*table = map[K]V{}
	}
	(*table)[key] = value
	return value
}

func (c *compiler) lowerCase(name string, one *syntax.Case) *ruleCase {
	first := one.Actions[0]
	made := &ruleCase{Case: one, rule: name, first: first, isLoopRule: len(one.Actions) > 2 || startsWithLoop(first) || one.OnlyMarks()}
	made.isNested, made.needs = first.IsNested(), opsIn(ir.Stmt{Src: first.OldExpr})
	made.memory.add(one.If, false, false)
	for _, a := range one.Actions {
		made.memory.addAction(a)
	}
	made.guarded = guardedDeps(one)
	for _, d := range made.guarded {
		remember(&c.guarded, d, true)
	}
	made.fit, made.direct = c.lowerAction(one, 0)
	parts := []*ctl.Formula{made.fit}
	for i := 1; i < len(one.Actions); i++ {
		parts = append(parts, c.laterAction(one, i))
	}
	if one.If != nil {
		parts = append(parts, c.lower(one.If))
	}
	made.whole = c.logic.Make(ctl.And, parts...)
	made.hint = c.logic.Make(ctl.And, append(parts[:len(one.Actions):len(one.Actions)], c.hint(first, one.If))...)
	if first.To != nil && first.Kind != syntax.AddEdge && first.Edge != ir.Seq && len(one.Actions) == 1 {
		made.hint = c.logic.Make(ctl.And, made.hint, c.logic.Atom(newAtom("condition", ofKind(ir.Cond), nil)))
	}
	made.hintChosen = c.logic.Make(ctl.And, made.hint, c.hint(first, one.Choose))
	made.vars = slices.Clone(made.whole.Free())
	made.chosen = made.whole
	made.rest = made.whole
	if made.direct != nil {
		made.rest = c.logic.Make(ctl.And, append(parts[1:], c.logic.Const(true))...)
	}
	made.restChosen = made.rest
	for _, a := range one.Actions {
		eachMetaIn(a, func(meta *ir.Var) {
			if !slices.Contains(made.vars, varOf(meta)) {
				made.vars = append(made.vars, varOf(meta))
			}
		})
	}
	if one.Choose != nil {
		choose := c.lower(one.Choose)
		for _, v := range choose.Free() {
			if one.Defaults[v.Slot] != nil && !slices.Contains(made.vars, v) {
				made.vars = append(made.vars, v)
			} else if !slices.Contains(made.vars, v) {
				choose = c.logic.Quantify(ctl.Exists, v, choose)
			}
		}
		made.chosen, made.restChosen = c.logic.Make(ctl.And, made.whole, choose), c.logic.Make(ctl.And, made.rest, choose)
	}
	return made
}

// hint restates the conjuncts that speak of the first action's nodes as formulas about its own.
func (c *compiler) hint(first *syntax.Action, clause *syntax.Formula) *ctl.Formula {
	parts := []*ctl.Formula{c.logic.Const(true)}
	for todo := conjuncts(clause); len(todo) > 0; todo = todo[1:] {
		switch f := todo[0]; {
		case f.Macro != nil && shortcuts[f.Name] == nil:
			todo = append(todo, conjuncts(f.Body)...)
		case f.Op != ctl.At:
			parts = append(parts, c.lower(f))
		case f.Var == first.Node:
			parts = append(parts, c.lower(f.Args[0]))
		case f.Var == first.To && first.Kind != syntax.AddEdge:
			parts = append(parts, c.logic.Next(ctl.EX, ctl.AnyEdge, c.lower(f.Args[0])))
		default:
			parts = append(parts, c.lower(f))
		}
	}
	return c.logic.Make(ctl.And, parts...)
}

// eachMetaIn visits the metavariables of an action.
func eachMetaIn(a *syntax.Action, visit func(*ir.Var)) {
	visitSlotted := func(meta *ir.Var) {
		if meta != nil && meta.ID >= 0 {
			visit(meta)
		}
	}
	visitSlotted(a.Node)
	visitSlotted(a.To)
	ir.Stmt{Dst: a.OldExpr, Src: a.NewExpr}.Walk(func(e *ir.Expr) { visitSlotted(e.Var) })
	for _, s := range slices.Concat(a.Old, a.New) {
		s.EachMeta(visit)
	}
}

func (c *compiler) laterAction(one *syntax.Case, i int) *ctl.Formula {
	fit, _ := c.lowerAction(one, i)
	return c.at(fit, one.Actions[i].Node)
}

// lowerAction returns what action i asks of its node.
func (c *compiler) lowerAction(one *syntax.Case, i int) (fit *ctl.Formula, direct *atom) {
	switch a := one.Actions[i]; a.Kind {
	case syntax.Replace:
		if a.IsNested() {
			return c.logic.Atom(nestedAtom(a)), nil
		}
		direct = statementAtom(a.Old[0])
	case syntax.ReplaceIn:
		direct = readsAtom(a.OldExpr)
	case syntax.Remove:
		direct = newAtom("statement", &predicate{holds: func(q question) bool { return isStatement(q.at) }}, nil)
	case syntax.Inline, syntax.Restart:
		direct = newAtom("call", ofKind(ir.Call), nil)
	case syntax.BeforeLoop, syntax.MarkParallel:
		return c.logic.Atom(newAtom("loop", isLoop, []*ir.Expr{a.Node.Ref})), nil
	default:
		isAdded := slices.ContainsFunc(one.Actions[:i+1], func(b *syntax.Action) bool {
			return b.Kind == syntax.AddEdge && b.Node == a.Node && b.To == a.To && b.Edge == a.Edge
		})
		notExit := c.logic.Not(c.is(syntax.ExitNode))
		if isAdded {
			return notExit, nil
		}
		return c.logic.Make(ctl.And, notExit, c.logic.Next(ctl.EX, syntax.EdgeOf(a.Edge), c.is(a.To))), nil
	}
	return c.logic.Atom(direct), direct
}

// is returns `node(m)`.
func (c *compiler) is(m *ir.Var) *ctl.Formula {
	switch m {
	case syntax.EntryNode:
		return c.logic.Entry()
	case syntax.ExitNode:
		return c.logic.Atom(newAtom("exit", isExit, nil))
	}
	return c.logic.Here(varOf(m))
}

var isExit = &predicate{
	labelOnly: true,
	holds:     func(q question) bool { return q.at.Kind == ir.Exit },
	support: func(q question, buf []ctl.List) ([]ctl.List, bool) {
		return append(buf, ctl.ListOf(q.fn.Exit.ID)), true
	},
}

// at returns `f @ m`.
func (c *compiler) at(f *ctl.Formula, m *ir.Var) *ctl.Formula {
	if m.ID >= 0 {
		return c.logic.At(f, varOf(m))
	}
	var used uint64
	for _, v := range f.Free() {
		used |= 1 << v.Slot
	}
	spare := ctl.Var{Slot: bits.Len64(^used) - 1, Sort: int(ir.MetaNode)}
	return c.logic.Quantify(ctl.Exists, spare, c.logic.At(c.logic.Make(ctl.And, c.is(m), f), spare))
}

func (c *compiler) lower(f *syntax.Formula) *ctl.Formula {
	if made := c.formulas[f]; made != nil {
		return made
	}
	args := make([]*ctl.Formula, len(f.Args))
	for i, arg := range f.Args {
		args[i] = c.lower(arg)
	}
	var made *ctl.Formula
	switch f.Op {
	case ctl.True, ctl.False:
		made = c.logic.Const(f.Op == ctl.True)
	case ctl.Atom:
		made = c.lowerAtom(f)
	case ctl.At:
		made = c.at(args[0], f.Var)
	case ctl.Exists, ctl.Forall:
		made = c.logic.Quantify(f.Op, varOf(f.Var), args[0])
	case ctl.EX, ctl.AX, ctl.EY, ctl.AY:
		made = c.logic.Next(f.Op, f.Edge, args[0])
	default:
		made = c.logic.Make(f.Op, args...)
	}
	return remember(&c.formulas, f, made)
}

func (c *compiler) lowerAtom(f *syntax.Formula) *ctl.Formula {
	p, _ := f.Predicate.(*predicate)
	switch {
	case f.Macro != nil:
		shortcut := shortcuts[f.Name]
		if shortcut == nil || !f.Macro.Standard || c.literal {
			return c.lower(f.Body)
		}
		p = shortcut(c.lower(f.Body))
	case f.Name == "entry":
		return c.is(syntax.EntryNode)
	case f.Name == "exit":
		return c.is(syntax.ExitNode)
	case f.Name == "node":
		return c.is(f.Terms[0].Var)
	case f.Stmt != nil:
		return c.logic.Atom(statementAtom(f.Stmt))
	case f.Type != nil:
		return c.logic.Atom(typeAtom(f))
	case f.Dep != nil:
		return c.logic.Atom(c.depAtom(f.Dep))
	case f.Name == "is":
		p = isPredicate
	case p == nil:
		p = comparison(f.Name)
	}
	return c.logic.Atom(newAtom(f.Name, p, f.Terms))
}

func (c *compiler) negation(f *ctl.Formula) *ctl.Formula {
	c.mu.Lock()
	defer c.mu.Unlock()
	return c.logic.Not(f)
}

// admits is a first, cheap test of whether the case's first pattern can fit n.
func (c *ruleCase) admits(n *ir.Node) bool {
	switch a := c.first; {
	case a.Kind == syntax.ReplaceIn:
		return n.Src != nil || n.Dst != nil
	case a.Kind == syntax.Replace && a.Old[0].Form == syntax.Simple:
		return pattern.Admits(a.Old[0].Stmt, n.Kind)
	case a.Kind == syntax.Replace && a.Old[0].Form == syntax.For:
		return n.Kind == ir.Assign
	case a.Kind == syntax.Replace && a.Old[0].Form != syntax.Named:
		return n.Kind == ir.Cond
	}
	return true
}

package trans

import (
	"errors"
	"fmt"
	"slices"

	"transcheck/ctl"
	"transcheck/ctl/graph"
	"transcheck/depend"
	"transcheck/ir"
	"transcheck/ir/effects"
	"transcheck/trans/region"
)

// The predicates of the rules that change where a loop keeps its data. They speak of an *element*: a scalar that is
// reached by a subscript, a member or a pointer, and is known by its text, such as `c[i][j]`. The prover takes what they
// promise on trust; prove/reorder/storage_axioms.go states it.

var (
	loopAndElement  = []ir.MetaKind{ir.MetaNode, ir.MetaExpr}
	blockAndElement = []ir.MetaKind{ir.MetaBlock, ir.MetaExpr}
)

var storagePredicates = predicateTable{
	"most_trips":    computed(1, mostTrips, ir.MetaNode, ir.MetaConst),
	"always_loads":  ofElement(ctl.Local, alwaysLoads, blockAndElement...),
	"always_stores": ofElement(ctl.Local, alwaysStores, blockAndElement...),
	"read_only":     ofElement(ctl.Local, isReadOnly, loopAndElement...),
	"anchored":      ofElement(ctl.Local, movesOnlyWithIndices, loopAndElement...),
	"indexed_by":    ofElement(ctl.Local, movesOnlyWithIndices, ir.MetaNode, ir.MetaExpr, ir.MetaVar, ir.MetaVar),
	"scratch":       ofElement(ctl.Local, isScratch, loopAndElement...),
	"isolated":      isolatedPredicate(),
}

func isolatedPredicate() *predicate {
	p := ofElement(ctl.Costly, isIsolated, loopAndElement...)
	p.assumes = depAssumes
	return p
}

func mostTrips(q question) ([]any, error) {
	h, err := q.header(q.node(0))
	if err != nil {
		return nil, err
	}
	most, ok := h.Range().MostValues()
	if !ok {
		return nil, fmt.Errorf("no constant bounds the range from `%s` to `%s`; `strip_mine` or `tile` would give it one",
			h.First, h.Last)
	}
	return []any{ir.IntConst(most)}, nil
}

// An elementIn is an element, and the nodes of the loop or the block of which a predicate asks.
type elementIn struct {
	element *ir.Expr
	nodes   []*ir.Node
}

// ofElement returns the predicate whose first argument is a loop's head or a block, and whose second is an element that
// occurs there, which it binds. It holds where the check finds nothing wrong.
func ofElement(cost ctl.Cost, check func(question, elementIn) error, params ...ir.MetaKind) *predicate {
	failure := func(q question) error {
		in := elementIn{q.expr(1), q.nodesOf(0)}
		q.checker.Spend(len(in.nodes))
		if !isElement(in.element) || !slices.ContainsFunc(in.nodes, in.isNamedAt) {
			return errors.New("it is no element that is used there")
		}
		return check(q, in)
	}
	return &predicate{
		params: params, rigid: true, cost: cost, bindCost: onlyOpen(0b10),
		holds: func(q question) bool { return failure(q) == nil },
		bind: func(q question) {
			for _, e := range elementsIn(q.nodesOf(0)) {
				q.offer(nil, e)
			}
		},
		explain: func(q question) Explanation {
			if q.open() != 0 {
				return Explanation{}
			}
			return explanationOf(failure(q))
		},
	}
}

// nodesOf returns the nodes of argument i: a block, or the head of a loop.
func (q question) nodesOf(i int) []*ir.Node {
	forest := q.regions().Forest
	if b, isBlock := q.value(i).(*region.Block); isBlock {
		return b.Nodes
	}
	if l := forest.Loop(q.node(i)); l != nil {
		return l.Nodes
	}
	return nil
}

func isElement(e *ir.Expr) bool {
	return e != nil && e.Op != ir.OpVar && e.Op.IsPlace() && e.Type.IsScalar()
}

// elementsIn lists the elements that some nodes name, each once.
func elementsIn(nodes []*ir.Node) (elements []*ir.Expr) {
	seen := map[string]bool{}
	for _, n := range nodes {
		n.Walk(func(e *ir.Expr) {
			if isElement(e) && !seen[e.String()] {
				seen[e.String()] = true
				elements = append(elements, e)
			}
		})
	}
	return elements
}

func (in elementIn) isNamedAt(n *ir.Node) bool { return n.Any(in.element.Equal) }

func (in elementIn) isStoredAt(n *ir.Node) bool { return n.Dst != nil && n.Dst.Equal(in.element) }

// accesses returns what reading the element reads: all that finds it, and last the element itself.
func (in elementIn) accesses() []effects.Access {
	return slices.Collect(effects.Accesses(ir.Stmt{Src: in.element}))
}

// because returns the error that blames a node.
func because(n *ir.Node, format string, args ...any) error {
	return explained{Explanation{Details: []string{describeNode(n) + ", " + fmt.Sprintf(format, args...)}}}
}

// firstReached returns a node that passes a test, on a path from start that passes no node at which it stops; or nil.
// It tests a node before it stops there.
func firstReached(start *ir.Node, wanted, stops func(*ir.Node) bool) (found *ir.Node) {
	seen := map[*ir.Node]bool{}
	graph.Walk((*ir.Node).Succs, func(n *ir.Node) bool {
		if seen[n] || found != nil {
			return false
		}
		seen[n] = true
		if wanted(n) {
			found = n
		}
		return found == nil && !stops(n)
	}, start)
	return found
}

var errInParts = errors.New("the block is made of components")

func alwaysLoads(q question, in elementIn) error {
	b := q.value(0).(*region.Block)
	if b.Parts != nil {
		return errInParts
	}
	loads := func(n *ir.Node) bool { return effects.Computes(n.Stmt, in.element) }
	switch n := firstReached(b.Entry, func(n *ir.Node) bool { return n == b.Next || in.isStoredAt(n) && !loads(n) }, loads); n {
	case nil:
		return nil
	case b.Next:
		return fmt.Errorf("some path through the block does not read `%s`, and to read it there might fault", in.element)
	default:
		return because(n, "stores to it before it is read, when it may be unset")
	}
}

func alwaysStores(q question, in elementIn) error {
	b := q.value(0).(*region.Block)
	if b.Parts != nil {
		return errInParts
	}
	if firstReached(b.Entry, func(n *ir.Node) bool { return n == b.Next }, in.isStoredAt) != nil {
		return fmt.Errorf("some path through the block does not store to `%s`, and to store there might fault", in.element)
	}
	return nil
}

func isReadOnly(_ question, in elementIn) error {
	if at := slices.IndexFunc(in.nodes, in.isStoredAt); at >= 0 {
		return because(in.nodes[at], "stores to it")
	}
	return nil
}

// movesOnlyWithIndices checks that of the variables which the element names, the loop assigns or declares only the
// predicate's further arguments.
func movesOnlyWithIndices(q question, in elementIn) error {
	var indices []*ir.Var
	for i := 2; i < len(q.atom.terms); i++ {
		indices = append(indices, q.variable(i))
	}
	accesses := in.accesses()
	for _, n := range in.nodes {
		v := effects.Def(n.Stmt)
		if v != nil && !slices.Contains(indices, v) && slices.ContainsFunc(accesses, func(a effects.Access) bool { return a.Var == v }) {
			return because(n, "changes which element `%s` is", in.element)
		}
	}
	return nil
}

// isIsolated checks that the loop has no event, that it reaches the element by no other name where that would matter,
// and that no store to memory changes which element is meant.
func isIsolated(q question, in elementIn) error {
	accesses := in.accesses()
	for _, n := range in.nodes {
		if err := in.checkIsolatedAt(q.index.aliases(), n, accesses); err != nil {
			return err
		}
	}
	isRead := func(e *ir.Expr) bool { // to find the element, or as the element
		return e != nil && e.Op != ir.OpVar && slices.ContainsFunc(accesses, func(a effects.Access) bool { return a.Ref.Equal(e) })
	}
	matters := map[*ir.Node]bool{}
	for _, n := range in.nodes {
		matters[n] = n.Any(isRead)
	}
	head := q.node(0)
	query := depend.Query{
		Levels: []depend.Level{{Loop: head, Dirs: depend.Any}}, Reductions: true, Guarded: true,
		Pair: func(from, to *ir.Node) bool { return matters[from] || matters[to] },
	}
	for d := range q.loops.dependences(head).All(query) {
		isOwn := in.element.Equal(d.FromExpr) && in.element.Equal(d.ToExpr)
		if !isOwn && (isRead(d.FromExpr) || isRead(d.ToExpr)) {
			return explained{Explanation{Details: d.Explain(), Dependence: d}}
		}
	}
	return nil
}

// checkIsolatedAt looks for what the dependence test leaves out: it takes indices and private variables to be the
// loop's own, even if a pointer leads to them.
func (in elementIn) checkIsolatedAt(aliases *effects.Aliases, n *ir.Node, accesses []effects.Access) error {
	if !slices.Contains([]ir.StmtKind{ir.Assign, ir.Cond, ir.Declare, ir.Skip}, n.Kind) {
		return because(n, "is neither an assignment nor a test")
	}
	for change := range effects.Accesses(n.Stmt) {
		if change.Mode == effects.Address && change.Ref.Equal(in.element) {
			return because(n, "takes its address")
		}
		for _, read := range accesses {
			// One of the two is a whole variable, and the other reaches it by another name.
			byOtherName := change.Changes() && (change.Ref.Op == ir.OpVar) != (read.Ref.Op == ir.OpVar)
			if byOtherName && read.Mode == effects.Read && aliases.MayAliasInAnyOrder(change, read) {
				return because(n, "may change `%s`", read.Ref)
			}
		}
	}
	return nil
}

// isScratch checks that the element lies in a local array which holds nothing from one iteration to the next, nor after
// the loop.
func isScratch(q question, in elementIn) error {
	h, err := q.header(q.node(0))
	if err != nil {
		return err
	}
	array, aliases := in.element.Root(), q.index.aliases()
	if array == nil || array.Type.Kind != ir.Array || int(array.ID) < len(q.fn.Params) || aliases.Exposed(array) {
		return fmt.Errorf("`%s` is not in a local array that only its name reaches", in.element)
	}
	accesses := in.accesses()
	for _, n := range in.nodes {
		for a := range effects.Accesses(n.Stmt) {
			if a.Var == array && !a.Ref.Equal(in.element) {
				return because(n, "uses `%s` as well", a.Ref)
			}
		}
		moves := func(a effects.Access) bool { return aliases.Disturbs(n.Stmt, a) }
		if n != h.Next && slices.ContainsFunc(accesses[:len(accesses)-1], moves) {
			return because(n, "may change which element `%s` is", in.element)
		}
	}
	reads := func(n *ir.Node) bool { return aliases.Uses(n.Stmt, array) }
	if n := firstReached(h.Test, reads, func(n *ir.Node) bool { return in.isStoredAt(n) || n == h.Exit }); n != nil && n != h.Exit {
		return because(n, "may read it before this iteration has stored to it")
	}
	q.checker.Spend(len(q.fn.Nodes))
	readsOutside := func(n *ir.Node) bool { return reads(n) && !q.loops.inside(h.Test, n) }
	if n := firstReached(h.Exit, readsOutside, func(n *ir.Node) bool { return effects.Def(n.Stmt) == array }); n != nil {
		return because(n, "may read what the loop has stored")
	}
	return nil
}

package analyses

import (
	"cmp"

	"transcheck/dataflow"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// Sets is an analysis that finds sets of members of a universe, each member by its index.
type Sets[E any] struct {
	dataflow.Analysis[dataflow.Set]
	Universe []E
}

// Live finds the variables that some path reads before it overwrites them: E[not def(x) U use(x)].
func Live(f *ir.Func) *Sets[*ir.Var] {
	sets, aliases := dataflow.NewPowerset(len(f.Vars)), effects.AliasesIn(f)
	loaded, atExit := indirectly(f, aliases, sets, aliases.Uses), sets.Bottom()
	for id, v := range f.Vars {
		if effects.ExitUses(f, v) {
			atExit = atExit.With(id)
		}
	}
	transfer := func(n *ir.Node, live dataflow.Set) dataflow.Set {
		if v := effects.Def(n.Stmt); v != nil {
			live = live.Without(int(v.ID))
		}
		effects.EachUsed(n.Stmt, func(v *ir.Var) { live = live.With(int(v.ID)) })
		if effects.MayLoad(n.Stmt) {
			live = live.Union(loaded(n))
		}
		return live
	}
	return &Sets[*ir.Var]{Universe: f.Vars, Analysis: dataflow.Analysis[dataflow.Set]{
		Lattice: sets, Direction: dataflow.Backward, Boundary: atExit, Transfer: transfer,
	}}
}

// Needed finds the strongly live variables: those that are live even when reads by assignments to other unneeded
// variables do not count, unless these can fault. The rest are faint (Giegerich, Möncke and Wilhelm, "Invariance of
// approximative semantics with respect to program transformations", 1981). Its transfer is not of the gen/kill form.
func Needed(f *ir.Func) *Sets[*ir.Var] { return NeededIf(f, effects.Safe) }

// NeededIf is [Needed] with another test of whether an expression cannot fault.
func NeededIf(f *ir.Func, isSafe func(*ir.Expr) bool) *Sets[*ir.Var] {
	a := Live(f)
	live := a.Transfer
	a.Transfer = func(n *ir.Node, needed dataflow.Set) dataflow.Set {
		x := effects.Def(n.Stmt)
		if n.Kind == ir.Assign && x != nil && !needed.Has(int(x.ID)) && isSafe(n.Src) && effects.Fits(n.Src, x.Type) {
			return needed
		}
		return live(n, needed)
	}
	return a
}

// A Definition is a node that may give a variable its value. The entry gives each its first.
type Definition struct {
	Var  *ir.Var
	Node *ir.Node
}

func (d Definition) String() string { return d.Var.Name + "@" + d.Node.Name() }

// definitionCost is the steps of a budget that one definition takes.
const definitionCost = 3

// Reaching finds the definitions that some path has made and not overwritten. For a definition of x at d, that is
// EY E[not def(x) S node(d)]. A call defines every variable whose address is taken, so there can be
// quadratically many: past the budget, which is as in [dataflow.Options], it returns [dataflow.ErrBudget].
func Reaching(f *ir.Func, budget int) (*Sets[Definition], error) {
	sites, err := definitionSites(f, cmp.Or(budget, dataflow.DefaultBudget)/definitionCost)
	if err != nil {
		return nil, err
	}
	var universe []Definition // a variable's definitions lie together, so that killing them touches few words
	gen := make([][]int32, len(f.Nodes))
	for id, nodes := range sites {
		for _, n := range nodes {
			gen[n.ID] = append(gen[n.ID], int32(len(universe)))
			universe = append(universe, Definition{f.Vars[id], n})
		}
	}
	sets := dataflow.NewPowerset(len(universe))
	definitionsOf, first := make([]dataflow.Set, len(sites)), 0
	for id, nodes := range sites {
		definitionsOf[id] = sets.Range(first, first+len(nodes))
		first += len(nodes)
	}
	transfer := func(n *ir.Node, reaching dataflow.Set) dataflow.Set {
		if v := effects.Def(n.Stmt); v != nil {
			reaching = reaching.Minus(definitionsOf[v.ID])
		}
		for _, d := range gen[n.ID] {
			reaching = reaching.With(int(d))
		}
		return reaching
	}
	return &Sets[Definition]{Universe: universe, Analysis: dataflow.Analysis[dataflow.Set]{
		Lattice: sets, Boundary: sets.Bottom(), Transfer: transfer,
	}}, nil
}

// definitionSites lists, by variable, the entry and the nodes that may define it.
func definitionSites(f *ir.Func, most int) ([][]*ir.Node, error) {
	sites := make([][]*ir.Node, len(f.Vars))
	count, changed := 0, indirectChanges(f)
	for id := range sites {
		sites[id] = []*ir.Node{f.Entry}
	}
	for n := range f.All() {
		add := func(v *ir.Var) {
			if list := sites[v.ID]; list[len(list)-1] != n {
				sites[v.ID] = append(list, n)
				count++
			}
		}
		effects.EachChanged(n.Stmt, add)
		for id := range changed(n).All() {
			add(f.Vars[id])
		}
		if count > most {
			return nil, dataflow.ErrBudget
		}
	}
	return sites, nil
}

// indirectly returns a function that finds the variables which a node may access without naming them, if it has any
// such access. In a plain function that is one set for all nodes.
func indirectly(
	f *ir.Func, aliases *effects.Aliases, sets *dataflow.Powerset, accesses func(ir.Stmt, *ir.Var) bool,
) func(*ir.Node) dataflow.Set {
	aliased := sets.Bottom()
	aliases.EachAliased(func(v *ir.Var) { aliased = aliased.With(int(v.ID)) })
	if aliases.Plain() {
		return func(*ir.Node) dataflow.Set { return aliased }
	}
	dangling := sets.Bottom()
	for id, v := range f.Vars {
		if aliases.MayDangle(v) {
			dangling = dangling.With(id)
		}
	}
	found := map[*ir.Node]dataflow.Set{}
	return func(n *ir.Node) dataflow.Set {
		if _, known := found[n]; !known {
			candidates := aliased
			if n.Kind == ir.Declare {
				candidates = aliased.Union(dangling)
			}
			found[n] = sets.Bottom()
			for id := range candidates.All() {
				if accesses(n.Stmt, f.Vars[id]) {
					found[n] = found[n].With(id)
				}
			}
		}
		return found[n]
	}
}

// indirectChanges returns a function that finds the variables which a node may change without naming them.
func indirectChanges(f *ir.Func) func(*ir.Node) dataflow.Set {
	sets, aliases := dataflow.NewPowerset(len(f.Vars)), effects.AliasesIn(f)
	changed := indirectly(f, aliases, sets, aliases.MayDef)
	return func(n *ir.Node) dataflow.Set {
		if effects.MayStore(n.Stmt) || !aliases.Plain() && effects.Renews(n.Stmt) {
			return changed(n)
		}
		return sets.Bottom()
	}
}

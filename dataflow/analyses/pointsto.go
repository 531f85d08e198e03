package analyses

import (
	"transcheck/dataflow"
	"transcheck/ir"
	"transcheck/ir/effects"
)

// A Location is nil, the cells made outside this call, a variable, or all the cells that one `new` makes.
type Location struct {
	Var  *ir.Var
	Site *ir.Node
	Name string   // `nil`, `outside`, `x` or `new@7`
	Type *ir.Type // of its cells; nil for the first two
}

// The first two locations. The variables follow, by ID, and then the sites.
const (
	nilLocation = iota
	outside
	firstVar
)

// Targets gives, for each location that holds pointers, the locations that they may lead to.
type Targets = dataflow.Map[dataflow.Set]

// PointsTo finds where pointers may lead. It is flow-sensitive, and a store through a pointer that can lead only to
// one variable replaces that variable's targets (Emami, Ghiya and Hendren, "Context-sensitive interprocedural
// points-to analysis in the presence of function pointers", 1994). A callee may make any location that it can reach
// point to any other, and may keep their addresses: `outside` points to all that has escaped in this way.
type PointsTo struct {
	dataflow.Analysis[Targets]
	Locations []Location

	sets         *dataflow.Powerset
	maps         *dataflow.Maps[dataflow.Set]
	siteOf       map[*ir.Node]int
	pointerCells dataflow.Set            // the locations whose cells are pointers
	ofType       map[string]dataflow.Set // by cell type: what a pointer to that type can lead to
	null         dataflow.Set            // {nil}
	foreign      dataflow.Set            // nil, outside and the globals
	typed        bool                    // the function is plain, so a pointer leads only to cells of its own type
	punned       bool                    // the function is untyped, so a value of any type may be a pointer's bytes
}

// NewPointsTo returns the analysis for f.
func NewPointsTo(f *ir.Func) *PointsTo {
	p := &PointsTo{Locations: []Location{{Name: "nil"}, {Name: "outside"}}, siteOf: map[*ir.Node]int{}}
	for _, v := range f.Vars {
		p.Locations = append(p.Locations, Location{Var: v, Name: v.Name, Type: v.Type.Element()})
	}
	for n := range f.All() {
		if n.Kind == ir.New {
			p.siteOf[n] = len(p.Locations)
			p.Locations = append(p.Locations, Location{Site: n, Name: "new@" + n.Name(), Type: n.Src.Type.Elem})
		}
	}
	p.sets = dataflow.NewPowerset(len(p.Locations))
	p.maps = dataflow.NewMaps(len(p.Locations), p.sets)
	p.null = p.sets.Bottom().With(nilLocation)
	p.foreign = p.null.With(outside)
	for _, v := range f.Vars {
		if v.Global != nil && !v.Global.Named {
			p.foreign = p.foreign.With(locationOf(v))
		}
	}
	p.typed = effects.AliasesIn(f).Plain()
	p.punned = f.Untyped
	p.classify()

	start := p.maps.Bottom().With(outside, p.foreign)
	for id, v := range f.Vars {
		if id < len(f.Params) || v.Global != nil {
			start = p.assign(start, v, p.foreign)
		} else {
			start = p.assign(start, v, p.null)
		}
	}
	p.Analysis = dataflow.Analysis[Targets]{Lattice: p.maps, Boundary: start, Transfer: p.transfer}
	return p
}

// classify fills in pointerCells and ofType.
func (p *PointsTo) classify() {
	p.pointerCells, p.ofType = p.sets.Bottom().With(outside), map[string]dataflow.Set{}
	for at := firstVar; at < len(p.Locations); at++ {
		t := p.Locations[at].Type
		p.ofType[t.String()] = p.cellsOf(t).With(at)
		// Bytes may be copied from a pointer, and allocated storage may take any type.
		if p.mayHoldPointer(t) || !p.typed && p.Locations[at].Site != nil {
			p.pointerCells = p.pointerCells.With(at)
		}
	}
}

func (p *PointsTo) cellsOf(t *ir.Type) dataflow.Set {
	if cells, ok := p.ofType[t.String()]; ok {
		return cells
	}
	return p.foreign
}

// ofCellType keeps the targets that a cell of type t can hold. Cells from outside, whose type is nil, can hold any.
func (p *PointsTo) ofCellType(t *ir.Type, targets dataflow.Set) dataflow.Set {
	if t == nil || t.Elem == nil || !p.typed {
		return targets
	}
	return targets.Intersect(p.cellsOf(t.Elem))
}

func locationOf(v *ir.Var) int { return firstVar + int(v.ID) }

// MayPoint reports whether the pointer, or some pointer in the array, may hold the address of x.
func (p *PointsTo) MayPoint(facts Targets, pointer, x *ir.Var) bool {
	return facts.Get(locationOf(pointer)).Has(locationOf(x))
}

func (p *PointsTo) transfer(n *ir.Node, in Targets) Targets {
	x := effects.Def(n.Stmt)
	if !p.typed {
		in = p.expose(n, in)
	}
	switch {
	case n.Kind == ir.Call:
		return p.call(n, in)
	case n.Kind == ir.New:
		site := p.siteOf[n]
		return p.assign(p.add(in, site, p.null), x, p.sets.Bottom().With(site))
	case n.Kind == ir.Declare:
		return p.assign(in, x, p.null)
	case n.Kind != ir.Assign || !p.mayHoldPointer(n.Dst.Type):
		return in
	case x != nil:
		return p.assign(in, x, p.eval(n.Src, in))
	}
	return p.store(in, n.Dst, p.eval(n.Src, in))
}

// mayHoldPointer reports whether a value of some type may be a pointer, or hold some bytes of one.
func (p *PointsTo) mayHoldPointer(t *ir.Type) bool {
	t = t.Element()
	return t.Kind == ir.Pointer || p.punned || !p.typed && t.Class() == ir.Bytes
}

// expose lets the pointers escape that n converts to numbers.
func (p *PointsTo) expose(n *ir.Node, in Targets) Targets {
	n.Walk(func(e *ir.Expr) {
		if e.Op == ir.OpConvert && e.Type.Kind != ir.Pointer && p.mayHoldPointer(e.Args[0].Type) {
			in = p.add(in, outside, p.eval(e.Args[0], in))
		}
	})
	return in
}

// assign replaces the targets of v: a strong update.
func (p *PointsTo) assign(in Targets, v *ir.Var, targets dataflow.Set) Targets {
	if at := locationOf(v); p.pointerCells.Has(at) {
		return in.With(at, p.ofCellType(p.Locations[at].Type, targets))
	}
	return in
}

// add gives further targets to a location and keeps its old ones: a weak update.
func (p *PointsTo) add(in Targets, at int, targets dataflow.Set) Targets {
	if !p.pointerCells.Has(at) {
		return in
	}
	return in.With(at, in.Get(at).Union(p.ofCellType(p.Locations[at].Type, targets)))
}

func (p *PointsTo) store(in Targets, place *ir.Expr, targets dataflow.Set) Targets {
	cells := p.locate(place, in).Without(nilLocation)
	if cells == p.sets.Bottom() {
		return p.maps.Bottom() // the store faults; anything higher would not be monotone
	}
	sole := cells.Len() == 1 && place.Type.Kind == ir.Pointer
	for at := range cells.All() {
		if v := p.Locations[at].Var; sole && v != nil && v.Type.Kind == ir.Pointer {
			return p.assign(in, v, targets)
		}
		in = p.add(in, at, targets)
	}
	return in
}

// eval returns the targets of a pointer, or of the pointers within some other value.
func (p *PointsTo) eval(e *ir.Expr, in Targets) dataflow.Set {
	switch e.Op {
	case ir.OpConst:
		return p.null
	case ir.OpFunc:
		return p.sets.Bottom().With(outside)
	case ir.OpVar:
		return in.Get(locationOf(e.Var))
	case ir.OpAddr:
		return p.locate(e.Args[0], in)
	case ir.OpDeref, ir.OpIndex, ir.OpMember:
		return p.ofCellType(e.Type, p.contents(p.locate(e, in), in))
	}
	if e.Type.Kind != ir.Pointer { // arithmetic on bytes may give those of any pointer that has become a number
		return in.Get(outside).Union(p.evalAll(e.Args, in))
	}
	return p.eval(e.Args[0], in) // a pointer moved along its cells, or converted
}

func (p *PointsTo) evalAll(list []*ir.Expr, in Targets) dataflow.Set {
	targets := p.sets.Bottom()
	for _, e := range list {
		targets = targets.Union(p.eval(e, in))
	}
	return targets
}

// locate returns the locations in which a place may lie.
func (p *PointsTo) locate(place *ir.Expr, in Targets) dataflow.Set {
	if v := place.Root(); v != nil {
		return p.sets.Bottom().With(locationOf(v))
	}
	return p.eval(effects.Access{Ref: place}.Pointer(), in)
}

// contents returns the targets of the pointers that some cells hold.
func (p *PointsTo) contents(cells dataflow.Set, in Targets) dataflow.Set {
	held := p.sets.Bottom()
	for at := range cells.Intersect(p.pointerCells).All() {
		held = held.Union(in.Get(at))
	}
	return held
}

func (p *PointsTo) call(n *ir.Node, in Targets) Targets {
	reached := p.foreign
	for _, arg := range n.Src.Args {
		if p.mayHoldPointer(arg.Type) {
			reached = reached.Union(p.eval(arg, in))
		}
	}
	for latest := reached; latest != p.sets.Bottom(); {
		latest = p.contents(latest, in).Minus(reached)
		reached = reached.Union(latest)
	}
	for at := range reached.Intersect(p.pointerCells).All() {
		in = p.add(in, at, reached)
	}
	effects.EachChanged(n.Stmt, func(v *ir.Var) {
		if v != effects.Def(n.Stmt) {
			in = p.add(in, locationOf(v), reached)
		} else {
			in = p.assign(in, v, reached)
		}
	})
	return in
}

package ctl

import (
	"cmp"
	"encoding/binary"
	"slices"
	"sync/atomic"
)

// maxParts is the most operands of one And or Or: a plan keeps a bit for each.
const maxParts = 64

// maxReach is how many next-step operators may nest before one keeps its answers, so that they cannot multiply.
const maxReach = 4

// A Formula is an immutable tree, made by a [Logic]. Checkers may share it.
type Formula struct {
	op   Op
	edge Edge
	args []*Formula
	v    Var // of At, Exists and here
	pred Predicate

	// core says the same with only EX, EY, EU, ES and EG for temporal operators; nil if f is such a form.
	core *Formula
	// idle, of a weak until, holds where it can hold without its goal ever coming.
	idle    *Formula
	negated *Formula

	free     []Var  // in order of first mention
	scope    []Var  // of an Exists: its own variable and those
	mask     uint64 // their slots
	computes uint64 // see Traits.Computes
	shape    int32  // equal for formulas that differ only in their slots, which then share their results
	cost     Cost
	rigid    bool
	looks    bool       // a predicate is asked at its own node, outside any temporal operator
	local    bool       // it reads the label of its node alone
	paths    directions // of the path operators within
	reach    int        // the depth of next-step operators that keep no answers; see maxReach

	ranks atomic.Pointer[[]rank]
}

// A Logic makes formulas, and recognises those that can share their results. One goroutine at a time may use it.
type Logic struct {
	shapes map[string]int32
}

// Free returns the metavariables of f that no quantifier in it binds.
func (f *Formula) Free() []Var { return f.free }

// IsRigid reports whether f has one value at all nodes.
func (f *Formula) IsRigid() bool { return f.rigid }

// Predicate returns the predicate of an atom, and nil for any other formula.
func (f *Formula) Predicate() Predicate { return f.pred }

// Const returns true or false.
func (l *Logic) Const(value bool) *Formula {
	f := &Formula{op: False, rigid: true}
	if value {
		f.op = True
	}
	return l.finish(f, "")
}

// Entry returns the formula that holds at the entry alone.
func (l *Logic) Entry() *Formula { return l.finish(&Formula{op: atEntry}, "") }

// Here returns the formula that holds at the node m alone.
func (l *Logic) Here(m Var) *Formula { return l.finish(&Formula{op: here, v: m, free: []Var{m}}, "") }

// Atom returns the formula that holds where p does.
func (l *Logic) Atom(p Predicate) *Formula {
	t := p.Describe()
	return l.finish(&Formula{op: Atom, pred: p, free: t.Vars, computes: t.Computes, cost: t.Cost, rigid: t.Rigid, looks: !t.Rigid, local: t.LabelOnly}, t.Key)
}

// Not returns the negation of f, pushed inward so that the planner sees the conjuncts that it makes.
func (l *Logic) Not(f *Formula) *Formula {
	if f.negated != nil {
		return f.negated
	}
	var made *Formula
	switch {
	case f.op == True || f.op == False:
		made = l.Const(f.op == False)
	case f.op == And || f.op == Or:
		args := make([]*Formula, len(f.args))
		for i, arg := range f.args {
			args[i] = l.Not(arg)
		}
		made = l.Make(And+Or-f.op, args...)
	case f.op == At:
		made = l.At(l.Not(f.args[0]), f.v)
	case f.core != nil && f.core.op == Not:
		made = f.core.args[0]
	default:
		made = l.finish(&Formula{op: Not, args: []*Formula{f}, negated: f}, "")
	}
	f.negated = made
	return made
}

// At returns `f @ m`.
func (l *Logic) At(f *Formula, m Var) *Formula {
	return l.finish(&Formula{op: At, args: []*Formula{f}, v: m, free: []Var{m}}, "")
}

// Quantify returns `exists x. f` or `forall x. f`.
func (l *Logic) Quantify(op Op, x Var, f *Formula) *Formula {
	if op == Forall {
		return l.Not(l.Quantify(Exists, x, l.Not(f)))
	}
	made := &Formula{op: Exists, args: []*Formula{f}, v: x}
	if f.op == At && f.v == x && f.args[0].mask&(1<<x.Slot) == 0 {
		made.core = l.finish(&Formula{op: somewhere, args: f.args}, "")
	}
	return l.finish(made, "")
}

// Next returns EX, AX, EY or AY of f along some kinds of edge.
func (l *Logic) Next(op Op, edge Edge, f *Formula) *Formula {
	made := &Formula{op: op, edge: edge, args: []*Formula{f}}
	if op == AX || op == AY {
		made.core = l.Not(l.Next(op-AX+EX, edge, l.Not(f)))
	}
	return l.finish(made, "")
}

// Make applies a connective, or a temporal operator that follows whole paths, to its operands as they are written.
func (l *Logic) Make(op Op, args ...*Formula) *Formula {
	switch p := args[0]; op {
	case And, Or:
		return l.junction(op, args)
	case Not:
		return l.Not(p)
	case Implies:
		return l.Make(Or, l.Not(p), args[1])
	case EF:
		return l.Make(EU, l.Const(true), p)
	case AF:
		return l.Make(AU, l.Const(true), p)
	case EO:
		return l.Make(ES, l.Const(true), p)
	case AO:
		return l.Make(AS, l.Const(true), p)
	case FollowedBy:
		return l.Make(And, l.Next(EY, AnyEdge, l.Const(true)), l.Next(AY, AnyEdge, l.Make(AS, args[1], p)))
	case PrecededBy:
		return l.Next(AX, AnyEdge, l.Make(AW, args[1], p))
	}
	made := &Formula{op: op, args: args, core: l.coreOf(op, args[0], args[len(args)-1])}
	switch op {
	case EW:
		made.idle = l.Make(EG, args[0])
	case AW:
		made.idle = l.Make(AG, args[0])
	}
	return l.finish(made, "")
}

// coreOf reduces a path operator to EU, ES and EG (Clarke, Grumberg and Peled, "Model Checking", chapter 3).
func (l *Logic) coreOf(op Op, p, q *Formula) *Formula {
	switch op {
	case EW:
		return l.Make(Or, l.Make(EU, p, q), l.Make(EG, p))
	case AW:
		return l.Not(l.Make(EU, l.Not(q), l.Make(And, l.Not(p), l.Not(q))))
	case AU:
		return l.Make(And, l.Make(AW, p, q), l.Not(l.Make(EG, l.Not(q))))
	case AS:
		return l.Not(l.Make(ES, l.Not(q), l.Make(And, l.Make(Or, l.Not(p), l.Entry()), l.Not(q))))
	case AG:
		return l.Not(l.Make(EF, l.Not(p)))
	case EH:
		return l.Make(ES, p, l.Make(And, l.Entry(), p))
	case AH:
		return l.Not(l.Make(EO, l.Not(p)))
	}
	return nil
}

// junction flattens an And or an Or and puts its cheap operands first.
func (l *Logic) junction(op Op, args []*Formula) *Formula {
	var parts []*Formula
	for _, arg := range args {
		switch {
		case arg.op == op:
			parts = append(parts, arg.args...)
		case arg.op == True && op == And, arg.op == False && op == Or:
		default:
			parts = append(parts, arg)
		}
	}
	slices.SortStableFunc(parts, func(a, b *Formula) int { return cmp.Compare(a.cost, b.cost) })
	for len(parts) > 1 {
		var groups []*Formula
		for group := range slices.Chunk(parts, maxParts) {
			groups = append(groups, l.finish(&Formula{op: op, args: group}, ""))
		}
		parts = groups
	}
	if len(parts) == 0 {
		return l.Const(op == And)
	}
	return parts[0]
}

// finish derives what f inherits from its operands, and its shape.
func (l *Logic) finish(f *Formula, name string) *Formula {
	f.inherit()
	key := binary.AppendUvarint([]byte{byte(f.op), byte(f.edge)}, uint64(f.v.Sort))
	for _, arg := range f.args {
		key = binary.AppendUvarint(key, uint64(arg.shape))
		for _, v := range arg.free {
			key = append(key, byte(slices.Index(f.free, v)))
		}
	}
	key = append(key, name...)
	if l.shapes == nil {
		l.shapes = map[string]int32{}
	}
	shape, known := l.shapes[string(key)]
	if !known {
		shape = int32(len(l.shapes))
		l.shapes[string(key)] = shape
	}
	f.shape = shape
	return f
}

func (f *Formula) inherit() {
	f.rigid = f.rigid || f.op == Not || f.op == And || f.op == Or || f.op == Exists
	switch f.op {
	case True, False, Not, And, Or, here, atEntry:
		f.local = true
	}
	for _, arg := range f.args {
		for _, v := range arg.free {
			if !slices.Contains(f.free, v) && (f.op != Exists || v.Slot != f.v.Slot) {
				f.free = append(f.free, v)
			}
		}
		f.computes |= arg.computes
		f.looks = f.looks || arg.looks && Not <= f.op && f.op <= Exists
		f.cost, f.reach = max(f.cost, arg.cost), max(f.reach, arg.reach)
		f.rigid, f.local, f.paths = f.rigid && arg.rigid, f.local && arg.local, f.paths|arg.paths
	}
	for _, v := range f.free {
		f.mask |= 1 << v.Slot
	}
	f.computes &= f.mask
	switch {
	case f.op == At:
		f.rigid = true
	case f.op == somewhere:
		f.rigid, f.cost = true, min(f.cost+Walk, Costly)
	case f.op == Exists:
		f.cost, f.scope = min(f.cost+Local, Costly), append([]Var{f.v}, f.free...)
		if f.core != nil {
			f.cost = f.core.cost
		}
	case EX <= f.op && f.op <= AY:
		f.cost, f.reach = min(f.cost+Local, Costly), (f.reach+1)%maxReach
	case EU <= f.op && f.op <= AH:
		f.cost, f.reach, f.paths = min(f.cost+Walk, Costly), 0, f.paths|1<<f.direction()
	}
}

// open returns the slots of f that env leaves unbound.
func (f *Formula) open(env Env) uint64 { return Open(f.free, env) }

// hold and goal are the two sides of an until. EG has only the first.
func (f *Formula) hold() *Formula { return f.args[0] }
func (f *Formula) goal() *Formula { return f.args[1] }

func (f *Formula) direction() direction { return ops[f.op].direction }

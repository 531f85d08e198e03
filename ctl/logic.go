package ctl

import (
	"cmp"
	"encoding/binary"
	"slices"
)

// maxParts is the most operands of one And or Or: the planner keeps a bit for each.
const maxParts = 64

// A Logic makes formulas, and recognises those that can share their results. Its zero value is ready for use, by one
// goroutine at a time. Given wrong operands, its methods return a formula that has an [Formula.Err].
type Logic struct {
	shapes map[string]int32
}

// Const returns true or false.
func (l *Logic) Const(value bool) *Formula {
	if value {
		return l.finish(&Formula{op: True, rigid: true})
	}
	return l.finish(&Formula{op: False, rigid: true})
}

// Entry returns the formula that holds at the entry alone.
func (l *Logic) Entry() *Formula { return l.finish(&Formula{op: atEntry}) }

// Here returns the formula that holds at the node m alone.
func (l *Logic) Here(m Var) *Formula {
	if bad := l.check(here, []Var{m}); bad != nil {
		return bad
	}
	return l.finish(&Formula{op: here, v: m, free: []Var{m}})
}

// Atom returns the formula that holds where p does.
func (l *Logic) Atom(p Predicate) *Formula {
	if p == nil {
		return malformed("the predicate is nil")
	}
	t := p.Describe()
	if bad := l.check(Atom, t.Vars); bad != nil {
		return bad
	}
	key := []byte{byte(len(t.Vars))}
	for i, v := range t.Vars {
		if slices.Contains(t.Vars[:i], v) {
			return malformed("the predicate %s lists %v twice", t.Text, v)
		}
		key = binary.AppendUvarint(key, uint64(v.Sort))
	}
	key = append(key, t.Key...)
	if t.Key == "" { // make one that no other atom has
		key = binary.AppendUvarint([]byte{MaxSlots + 1}, uint64(len(l.shapes)))
	}
	return l.finish(&Formula{
		op: Atom, pred: p, free: t.Vars, computes: t.Computes, cost: t.Cost,
		rigid: t.Rigid, readsNode: !t.Rigid, labelOnly: t.LabelOnly,
	}, key...)
}

// Not returns the negation of f, pushed inward so that the planner sees the conjuncts that it makes.
func (l *Logic) Not(f *Formula) *Formula {
	if bad := l.check(Not, nil, f); bad != nil {
		return bad
	}
	switch {
	case f.negated != nil:
	case f.op == True || f.op == False:
		f.negated = l.Const(f.op == False)
	case f.op == And || f.op == Or:
		args := make([]*Formula, len(f.args))
		for i, arg := range f.args {
			args[i] = l.Not(arg)
		}
		f.negated = l.junction(ops[f.op].dual, args)
	case f.op == At:
		f.negated = l.At(l.Not(f.args[0]), f.v)
	case f.core != nil && f.core.op == Not:
		f.negated = f.core.args[0]
	default:
		f.negated = l.finish(&Formula{op: Not, args: []*Formula{f}, negated: f})
	}
	return f.negated
}

// At returns `f @ m`.
func (l *Logic) At(f *Formula, m Var) *Formula {
	if bad := l.check(At, []Var{m}, f); bad != nil {
		return bad
	}
	return l.finish(&Formula{op: At, args: []*Formula{f}, v: m, free: []Var{m}})
}

// Quantify returns `exists x. f` or `forall x. f`.
func (l *Logic) Quantify(op Op, x Var, f *Formula) *Formula {
	if op == Forall {
		return l.Not(l.Quantify(Exists, x, l.Not(f)))
	}
	if op != Exists {
		return malformed("Quantify takes Exists or Forall, not `%v`", op)
	}
	if bad := l.check(op, []Var{x}, f); bad != nil {
		return bad
	}
	made := &Formula{op: Exists, args: []*Formula{f}, v: x}
	if f.op == At && f.v == x && f.args[0].mask&(1<<x.Slot) == 0 {
		made.core = l.finish(&Formula{op: somewhere, args: f.args})
	}
	return l.finish(made)
}

// Next returns EX, AX, EY or AY of f along some kinds of edge.
func (l *Logic) Next(op Op, edge Edge, f *Formula) *Formula {
	if !op.IsNext() {
		return malformed("Next takes EX, AX, EY or AY, not `%v`", op)
	}
	if edge == 0 || edge&^AnyEdge != 0 {
		return malformed("`%v` needs one or more of Seq, Then and Else", op)
	}
	if bad := l.check(op, nil, f); bad != nil {
		return bad
	}
	made := &Formula{op: op, edge: edge, args: []*Formula{f}}
	if op == AX || op == AY {
		made.core = l.Not(l.Next(ops[op].dual, edge, l.Not(f)))
	}
	return l.finish(made)
}

// Make applies a connective or a temporal operator to its operands, in the order in which they are written.
func (l *Logic) Make(op Op, args ...*Formula) *Formula {
	if op.class() != connective && !op.IsTemporal() {
		return malformed("Make takes a connective or a temporal operator, not `%v`", op)
	}
	if bad := l.check(op, nil, args...); bad != nil {
		return bad
	}
	switch op {
	case And, Or:
		return l.junction(op, args)
	case Not:
		return l.Not(args[0])
	case Implies:
		return l.Make(Or, l.Not(args[0]), args[1])
	case EX, AX, EY, AY:
		return l.Next(op, AnyEdge, args[0])
	case EF, AF, EO, AO:
		return l.Make(ops[op].until, l.Const(true), args[0])
	case FollowedBy:
		return l.Make(And, l.Make(EY, l.Const(true)), l.Make(AY, l.Make(AS, args[1], args[0])))
	case PrecededBy:
		return l.Make(AX, l.Make(AW, args[1], args[0]))
	}
	made := &Formula{op: op, args: slices.Clone(args), core: l.coreOf(op, args[0], args[len(args)-1])}
	switch op {
	case EW:
		made.endless = l.Make(EG, args[0])
	case AW:
		made.endless = l.Make(AG, args[0])
	}
	return l.finish(made)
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
	case AG, AH:
		return l.Not(l.Make(ops[op].dual, l.Not(p)))
	case EH:
		return l.Make(ES, p, l.Make(And, l.Entry(), p))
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
			groups = append(groups, l.finish(&Formula{op: op, args: group}))
		}
		parts = groups
	}
	if len(parts) == 0 {
		return l.Const(op == And)
	}
	return parts[0]
}

func malformed(format string, args ...any) *Formula {
	return &Formula{op: False, err: misuse(format, args...)}
}

// check returns a malformed formula if op cannot take these metavariables and operands, and otherwise nil.
func (l *Logic) check(op Op, vars []Var, args ...*Formula) *Formula {
	if arity := ops[op].arity; arity != anyNumber && arity != len(args) {
		return malformed("`%v` has arity %d, not %d", op, arity, len(args))
	}
	for _, arg := range args {
		switch {
		case arg == nil:
			return malformed("an operand of `%v` is nil", op)
		case arg.err != nil:
			return arg
		case arg.logic != l:
			return malformed("an operand of `%v` was not made by this Logic", op)
		}
		vars = append(vars, arg.free...)
	}
	var bySlot [MaxSlots]*Var
	for i, v := range vars {
		if v.Slot < 0 || v.Slot >= MaxSlots {
			return malformed("the slot of %v is not between 0 and %d", v, MaxSlots-1)
		}
		if other := bySlot[v.Slot]; other != nil && other.Sort != v.Sort {
			return malformed("%v has two sorts, %d and %d", v, other.Sort, v.Sort)
		}
		bySlot[v.Slot] = &vars[i]
	}
	return nil
}

// finish derives the properties of f, and numbers its shape: its tree, with each metavariable replaced by its place
// among the free ones. An atom brings its own key.
func (l *Logic) finish(f *Formula, atomKey ...byte) *Formula {
	f.derive()
	key := binary.AppendUvarint([]byte{byte(f.op), byte(f.edge)}, uint64(f.v.Sort))
	for _, arg := range f.args {
		key = binary.AppendUvarint(key, uint64(arg.shape))
		for _, v := range arg.free {
			key = append(key, byte(slices.Index(f.free, v)))
		}
	}
	f.logic, f.shape = l, intern(&l.shapes, string(append(key, atomKey...)))
	return f
}

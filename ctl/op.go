package ctl

import "fmt"

// An Op is the form of a formula.
type Op uint8

// The forms. U, W, F, G and X look along the infinite paths that leave a node; S, O, H and Y look back along
// the finite paths that lead to it from the entry.
const (
	True Op = iota
	False
	Atom
	Not
	And
	Or
	Implies
	At
	Exists
	Forall
	EX
	AX
	EY
	AY
	EU
	AU
	EW
	AW
	ES
	AS
	EF
	AF
	EG
	AG
	EO
	AO
	EH
	AH
	FollowedBy // EY true and AY A[second S first]
	PrecededBy // AX A[second W first]

	// Only this package builds the rest.

	here      // the node is the value of a metavariable
	somewhere // the operand holds at some node
	atEntry   // the node is the entry
)

// A class groups the forms that are built and printed alike.
type class uint8

const (
	leaf       class = iota // a constant, or a test of the node
	connective              // asks its operands at its own node
	binder                  // names a metavariable
	nextStep                // asks its operand at the neighbours
	alongPath               // follows whole paths
	cobalt                  // short for a next-step operator around an until
)

// anyNumber is the arity of And and Or.
const anyNumber = -1

var ops = [...]struct {
	word      string
	class     class
	arity     int
	direction direction
	dual      Op // op(p) is `not dual(not p)`; given where the package makes use of it
	until     Op // op(p) is `until(true, p)`
}{
	True:       {word: "true"},
	False:      {word: "false"},
	Atom:       {},
	Not:        {word: "not", class: connective, arity: 1},
	And:        {word: "and", class: connective, arity: anyNumber, dual: Or},
	Or:         {word: "or", class: connective, arity: anyNumber, dual: And},
	Implies:    {word: "implies", class: connective, arity: 2},
	At:         {word: "@", class: binder, arity: 1},
	Exists:     {word: "exists", class: binder, arity: 1},
	Forall:     {word: "forall", class: binder, arity: 1},
	EX:         {word: "EX", class: nextStep, arity: 1},
	AX:         {word: "AX", class: nextStep, arity: 1, dual: EX},
	EY:         {word: "EY", class: nextStep, arity: 1, direction: past},
	AY:         {word: "AY", class: nextStep, arity: 1, direction: past, dual: EY},
	EU:         {word: "EU", class: alongPath, arity: 2},
	AU:         {word: "AU", class: alongPath, arity: 2},
	EW:         {word: "EW", class: alongPath, arity: 2},
	AW:         {word: "AW", class: alongPath, arity: 2},
	ES:         {word: "ES", class: alongPath, arity: 2, direction: past},
	AS:         {word: "AS", class: alongPath, arity: 2, direction: past},
	EF:         {word: "EF", class: alongPath, arity: 1, until: EU},
	AF:         {word: "AF", class: alongPath, arity: 1, until: AU},
	EG:         {word: "EG", class: alongPath, arity: 1},
	AG:         {word: "AG", class: alongPath, arity: 1, dual: EF},
	EO:         {word: "EO", class: alongPath, arity: 1, direction: past, until: ES},
	AO:         {word: "AO", class: alongPath, arity: 1, direction: past, until: AS},
	EH:         {word: "EH", class: alongPath, arity: 1, direction: past},
	AH:         {word: "AH", class: alongPath, arity: 1, direction: past, dual: EO},
	FollowedBy: {word: "followed by", class: cobalt, arity: 2},
	PrecededBy: {word: "preceded by", class: cobalt, arity: 2},
	here:       {word: "node"},
	somewhere:  {word: "somewhere", class: binder, arity: 1},
	atEntry:    {word: "entry"},
}

// String returns the operator's word, which is empty for [Atom].
func (op Op) String() string {
	if int(op) >= len(ops) {
		return fmt.Sprintf("Op(%d)", uint8(op))
	}
	return ops[op].word
}

func (op Op) class() class {
	if int(op) >= len(ops) {
		return leaf
	}
	return ops[op].class
}

// IsNext reports whether op is EX, AX, EY or AY.
func (op Op) IsNext() bool { return op.class() == nextStep }

// IsUntil reports whether op is an until or a since, which is written around its operands: E[p U q].
func (op Op) IsUntil() bool { return op.class() == alongPath && ops[op].arity == 2 }

// IsPrefix reports whether op is written before its one operand.
func (op Op) IsPrefix() bool { return op == Not || op.IsTemporal() && ops[op].arity == 1 }

// IsTemporal reports whether op follows edges.
func (op Op) IsTemporal() bool { return op.IsNext() || op.class() == alongPath || op.class() == cobalt }

// Words returns the word of each form, indexed by Op.
func Words() []string {
	words := make([]string, PrecededBy+1)
	for op := range words {
		words[op] = ops[op].word
	}
	return words
}

// A direction is the way that a temporal operator looks.
type direction uint8

const (
	future direction = iota
	past
)

func (d direction) reversed() direction { return [...]direction{future: past, past: future}[d] }

// directions is a set of them.
type directions uint8

func (set directions) has(d direction) bool { return set&(1<<d) != 0 }

// An Edge is a set of edge kinds.
type Edge uint8

// The kinds of edge.
const (
	Seq Edge = 1 << iota
	Then
	Else
	AnyEdge = Seq | Then | Else
)

// MaxSlots is the number of metavariables that may be in scope at once.
const MaxSlots = 64

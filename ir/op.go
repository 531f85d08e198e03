package ir

// An Op is the form of an expression.
type Op uint8

// The forms, each with what it keeps in Args.
const (
	OpConst  Op = iota + 1 // a literal: Bits
	OpVar                  // a variable, or a whole array as an argument: Var
	OpIndex                // an array place or a pointer, then every subscript; see [Index]
	OpMember               // the place of a structure: Field
	OpDeref                // the pointer
	OpAddr                 // the place. It faults outside the place's object, but a last subscript may be one past the end
	OpFunc                 // the pointer to the function Callee
	OpNeg
	OpNot

	OpOr
	OpAnd
	OpEq
	OpNe
	OpLt
	OpLe
	OpGt
	OpGe
	OpAdd // also pointer + int
	OpSub // also pointer - int, and pointer - pointer, which counts elements of one object
	OpMul
	OpDiv
	OpRem

	OpMin
	OpMax
	OpAbs
	OpSqrt
	OpFloorDiv
	OpConvert // the operand; written with the name of Type, or for a pointer as `p as *T`

	// Functions that C needs. A program's own function of the same name hides one.
	OpBitAnd
	OpBitOr
	OpBitXor
	OpShl
	OpShr
	OpExp
	OpLog
	OpPow
	OpSin
	OpCos
	OpTan
	OpFloor
	OpCeil
	OpWithin // a number and two literals: it is the number, and faults unless that lies between them

	// These stand only as the whole Src of a statement.
	OpCall  // the arguments: Callee
	OpNew   // the extents, if any; Type is the pointer's
	OpShape // the extents of a declared array, if any; Type is the variable's

	OpHole // in patterns only: a binary operator that the metavariable Var stands for
)

// An opClass is a set of the families that an operator belongs to.
type opClass uint16

const (
	infix opClass = 1 << iota
	prefix
	builtin
	place
	logical
	equality
	ordering
	arithmetic
	bitwise
	shift
	floatsOnly
	integersOnly
	transcendental
	notValue
)

// How tightly the forms bind, from the loosest.
const (
	precOr = iota + 1
	precAnd
	precCompare
	precSum
	precProduct
	precPrefix
	precOperand
)

// operators is all that is known of each Op apart from its meaning.
var operators = [...]struct {
	name                    string
	class                   opClass
	precedence, arity       uint8
	negated, mirrored, dual Op
}{
	OpVar:    {class: place},
	OpIndex:  {class: place},
	OpMember: {class: place},
	OpFunc:   {},
	OpDeref:  {name: "*", class: prefix | place, precedence: precPrefix},
	OpAddr:   {name: "&", class: prefix, precedence: precPrefix},
	OpNeg:    {name: "-", class: prefix, precedence: precPrefix},
	OpNot:    {name: "!", class: prefix | logical, precedence: precPrefix},

	OpOr:  {name: "||", class: infix | logical, precedence: precOr, dual: OpAnd},
	OpAnd: {name: "&&", class: infix | logical, precedence: precAnd, dual: OpOr},
	OpEq:  {name: "==", class: infix | equality, precedence: precCompare, negated: OpNe, mirrored: OpEq},
	OpNe:  {name: "!=", class: infix | equality, precedence: precCompare, negated: OpEq, mirrored: OpNe},
	OpLt:  {name: "<", class: infix | ordering, precedence: precCompare, negated: OpGe, mirrored: OpGt},
	OpLe:  {name: "<=", class: infix | ordering, precedence: precCompare, negated: OpGt, mirrored: OpGe},
	OpGt:  {name: ">", class: infix | ordering, precedence: precCompare, negated: OpLe, mirrored: OpLt},
	OpGe:  {name: ">=", class: infix | ordering, precedence: precCompare, negated: OpLt, mirrored: OpLe},
	OpAdd: {name: "+", class: infix | arithmetic, precedence: precSum, dual: OpSub},
	OpSub: {name: "-", class: infix | arithmetic, precedence: precSum, dual: OpAdd},
	OpMul: {name: "*", class: infix | arithmetic, precedence: precProduct},
	OpDiv: {name: "/", class: infix | arithmetic, precedence: precProduct},
	OpRem: {name: "%", class: infix | arithmetic | integersOnly, precedence: precProduct},

	OpMin:      {name: "min", class: builtin, arity: 2, dual: OpMax},
	OpMax:      {name: "max", class: builtin, arity: 2, dual: OpMin},
	OpAbs:      {name: "abs", class: builtin, arity: 1},
	OpSqrt:     {name: "sqrt", class: builtin | floatsOnly, arity: 1},
	OpFloorDiv: {name: "floordiv", class: builtin | integersOnly, arity: 2},
	OpConvert:  {class: builtin, arity: 1},
	OpBitAnd:   {name: "bitand", class: builtin | bitwise | integersOnly, arity: 2},
	OpBitOr:    {name: "bitor", class: builtin | bitwise | integersOnly, arity: 2},
	OpBitXor:   {name: "bitxor", class: builtin | bitwise | integersOnly, arity: 2},
	OpShl:      {name: "shl", class: builtin | shift | integersOnly, arity: 2},
	OpShr:      {name: "shr", class: builtin | shift | integersOnly, arity: 2},
	OpExp:      {name: "exp", class: builtin | floatsOnly | transcendental, arity: 1},
	OpLog:      {name: "log", class: builtin | floatsOnly | transcendental, arity: 1},
	OpPow:      {name: "pow", class: builtin | floatsOnly | transcendental, arity: 2},
	OpSin:      {name: "sin", class: builtin | floatsOnly | transcendental, arity: 1},
	OpCos:      {name: "cos", class: builtin | floatsOnly | transcendental, arity: 1},
	OpTan:      {name: "tan", class: builtin | floatsOnly | transcendental, arity: 1},
	OpFloor:    {name: "floor", class: builtin | floatsOnly, arity: 1},
	OpCeil:     {name: "ceil", class: builtin | floatsOnly, arity: 1},
	OpWithin:   {name: "within", class: builtin, arity: 3},

	OpCall:  {class: notValue},
	OpNew:   {class: notValue},
	OpShape: {class: notValue},
	OpHole:  {},
}

// Ops returns the operators of which test holds, in the order of their declaration: Ops(Op.IsComparison).
func Ops(test func(Op) bool) []Op {
	var ops []Op
	for op := OpConst; int(op) < len(operators); op++ {
		if test(op) {
			ops = append(ops, op)
		}
	}
	return ops
}

// String returns the operator or function name as it is written.
func (op Op) String() string { return operators[op].name }

// Precedence returns how tightly an operator binds, from 1 for || to 5 for * and 6 for a prefix; 0 for other forms.
func (op Op) Precedence() int { return int(operators[op].precedence) }

// Arity returns the number of arguments of a builtin.
func (op Op) Arity() int { return int(operators[op].arity) }

// Negated returns the comparison that holds just where op does not, NaN aside: >= for <. It is zero for other forms.
func (op Op) Negated() Op { return operators[op].negated }

// Mirrored returns the comparison that means op with its operands exchanged: > for <. It is zero for other forms.
func (op Op) Mirrored() Op { return operators[op].mirrored }

// Dual exchanges min with max, && with ||, and + with -. It is zero for other forms.
func (op Op) Dual() Op { return operators[op].dual }

// Holds reports whether a comparison is true of two operands whose order is as cmp.Compare gives it.
func (op Op) Holds(order int) bool {
	switch {
	case order < 0:
		return op.IsLess() || op == OpNe
	case order > 0:
		return op.Mirrored().IsLess() || op == OpNe
	}
	return op == OpEq || op == OpLe || op == OpGe
}

func (op Op) in(class opClass) bool { return operators[op].class&class != 0 }

// IsBinary reports whether op is written between two operands.
func (op Op) IsBinary() bool { return op.in(infix) }

// IsBuiltin reports whether op is written as a function.
func (op Op) IsBuiltin() bool { return op.in(builtin) }

// IsPlace reports whether op makes what can be assigned to: a variable, an element, a member or `*p`.
func (op Op) IsPlace() bool { return op.in(place) }

// IsValue reports whether op makes an ordinary expression, and not a call, a `new` or a declaration.
func (op Op) IsValue() bool { return !op.in(notValue) }

// computes reports whether op gives a number of the type of its operands.
func (op Op) computes() bool { return op == OpNeg || op.in(arithmetic|builtin) && op != OpConvert }

// IsComparison reports whether op is one of == != < <= > >=.
func (op Op) IsComparison() bool { return op.in(equality | ordering) }

// IsOrdering reports whether op is one of < <= > >=.
func (op Op) IsOrdering() bool { return op.in(ordering) }

// IsLess reports whether op is < or <=.
func (op Op) IsLess() bool { return op == OpLt || op == OpLe }

// IsBoolean reports whether op gives a bool whatever its operands: it is !, && or ||, or a comparison.
func (op Op) IsBoolean() bool { return op.in(logical | equality | ordering) }

// IsArithmetic reports whether op is one of + - * / %.
func (op Op) IsArithmetic() bool { return op.in(arithmetic) }

// IsBitwise reports whether op is bitand, bitor or bitxor.
func (op Op) IsBitwise() bool { return op.in(bitwise) }

// IsShift reports whether op is shl or shr.
func (op Op) IsShift() bool { return op.in(shift) }

// TakesFloats reports whether op is defined on floats only, as sqrt and floor are.
func (op Op) TakesFloats() bool { return op.in(floatsOnly) }

// TakesIntegers reports whether op is defined on integers only, as % and bitand are.
func (op Op) TakesIntegers() bool { return op.in(integersOnly) }

// IsTranscendental reports whether op is exp, log, pow, sin, cos or tan, which libraries round differently.
func (op Op) IsTranscendental() bool { return op.in(transcendental) }

var builtins = Ops(Op.IsBuiltin)

// BuiltinNamed returns the builtin with that name, OpConvert for a type of numbers, or zero.
func BuiltinNamed(name string) Op {
	if t := BasicNamed(name); t != nil && t != BoolType {
		return OpConvert
	}
	for _, op := range builtins {
		if op.String() == name {
			return op
		}
	}
	return 0
}

// IsBuiltinName reports whether name is that of a builtin or a conversion, so that a function should not take it.
func IsBuiltinName(name string) bool { return BuiltinNamed(name) != 0 }

// BuiltinNames returns the names of the builtins, conversions aside.
func BuiltinNames() []string {
	var names []string
	for _, op := range builtins {
		if op != OpConvert {
			names = append(names, op.String())
		}
	}
	return names
}

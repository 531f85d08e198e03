package bril

import (
	"fmt"

	"transcheck/ir"
)

type opcode uint8

const (
	opLabel opcode = iota
	opConst
	opID
	opNop
	opPrint
	opJmp
	opBr
	opCall
	opRet
	opAlloc
	opFree
	opStore
	opLoad
	opPtrAdd
	opChar2Int
	opInt2Char
	opNot
	opAnd
	opOr
	opAdd
	opSub
	opMul
	opDiv
	opEq
	opLt
	opLe
	opGt
	opGe
	opFAdd
	opFSub
	opFMul
	opFDiv
	opFEq
	opFLt
	opFLe
	opFGt
	opFGe
	opCEq
	opCLt
	opCLe
	opCGt
	opCGe
)

// An operation says what an opcode takes and gives.
type operation struct {
	name         string
	args, labels int     // how many; args is -1 if that varies
	operand      ir.Kind // of every argument, if they have one fixed type
	result       ir.Kind // if it is fixed
	op           ir.Op   // the operator of ir that it is, if any
	effect       bool    // it has no destination
}

var operations = [...]operation{
	opConst:    {name: "const"},
	opID:       {name: "id", args: 1},
	opNop:      {name: "nop", effect: true},
	opPrint:    {name: "print", args: -1, effect: true},
	opJmp:      {name: "jmp", labels: 1, effect: true},
	opBr:       {name: "br", args: 1, labels: 2, operand: ir.Bool, effect: true},
	opCall:     {name: "call", args: -1},
	opRet:      {name: "ret", args: -1, effect: true},
	opAlloc:    {name: "alloc", args: 1, operand: ir.I64, op: ir.OpNew},
	opFree:     {name: "free", args: 1, effect: true},
	opStore:    {name: "store", args: 2, effect: true},
	opLoad:     {name: "load", args: 1, op: ir.OpDeref},
	opPtrAdd:   {name: "ptradd", args: 2, op: ir.OpAdd},
	opChar2Int: {name: "char2int", args: 1, operand: ir.U32, result: ir.I64, op: ir.OpConvert},
	opInt2Char: {name: "int2char", args: 1, operand: ir.I64, result: ir.U32},
	opNot:      {name: "not", args: 1, operand: ir.Bool, result: ir.Bool, op: ir.OpNot},
	opAnd:      {name: "and", args: 2, operand: ir.Bool, result: ir.Bool, op: ir.OpAnd},
	opOr:       {name: "or", args: 2, operand: ir.Bool, result: ir.Bool, op: ir.OpOr},
	opAdd:      {name: "add", args: 2, operand: ir.I64, result: ir.I64, op: ir.OpAdd},
	opSub:      {name: "sub", args: 2, operand: ir.I64, result: ir.I64, op: ir.OpSub},
	opMul:      {name: "mul", args: 2, operand: ir.I64, result: ir.I64, op: ir.OpMul},
	opDiv:      {name: "div", args: 2, operand: ir.I64, result: ir.I64, op: ir.OpDiv},
	opEq:       {name: "eq", args: 2, operand: ir.I64, result: ir.Bool, op: ir.OpEq},
	opLt:       {name: "lt", args: 2, operand: ir.I64, result: ir.Bool, op: ir.OpLt},
	opLe:       {name: "le", args: 2, operand: ir.I64, result: ir.Bool, op: ir.OpLe},
	opGt:       {name: "gt", args: 2, operand: ir.I64, result: ir.Bool, op: ir.OpGt},
	opGe:       {name: "ge", args: 2, operand: ir.I64, result: ir.Bool, op: ir.OpGe},
	opFAdd:     {name: "fadd", args: 2, operand: ir.Float, result: ir.Float, op: ir.OpAdd},
	opFSub:     {name: "fsub", args: 2, operand: ir.Float, result: ir.Float, op: ir.OpSub},
	opFMul:     {name: "fmul", args: 2, operand: ir.Float, result: ir.Float, op: ir.OpMul},
	opFDiv:     {name: "fdiv", args: 2, operand: ir.Float, result: ir.Float, op: ir.OpDiv},
	opFEq:      {name: "feq", args: 2, operand: ir.Float, result: ir.Bool, op: ir.OpEq},
	opFLt:      {name: "flt", args: 2, operand: ir.Float, result: ir.Bool, op: ir.OpLt},
	opFLe:      {name: "fle", args: 2, operand: ir.Float, result: ir.Bool, op: ir.OpLe},
	opFGt:      {name: "fgt", args: 2, operand: ir.Float, result: ir.Bool, op: ir.OpGt},
	opFGe:      {name: "fge", args: 2, operand: ir.Float, result: ir.Bool, op: ir.OpGe},
	opCEq:      {name: "ceq", args: 2, operand: ir.U32, result: ir.Bool, op: ir.OpEq},
	opCLt:      {name: "clt", args: 2, operand: ir.U32, result: ir.Bool, op: ir.OpLt},
	opCLe:      {name: "cle", args: 2, operand: ir.U32, result: ir.Bool, op: ir.OpLe},
	opCGt:      {name: "cgt", args: 2, operand: ir.U32, result: ir.Bool, op: ir.OpGt},
	opCGe:      {name: "cge", args: 2, operand: ir.U32, result: ir.Bool, op: ir.OpGe},
}

func (op opcode) String() string { return operations[op].name }

func opcodeNamed(name string) (opcode, error) {
	for op := opConst; op <= opCGe; op++ {
		if op.String() == name {
			return op, nil
		}
	}
	switch name {
	case "phi", "get", "set", "undef":
		return 0, unsupported("`"+name+"`", "SSA")
	case "speculate", "commit", "guard":
		return 0, unsupported("`"+name+"`", "speculation")
	case "float2bits", "bits2float":
		return 0, unsupported("`"+name+"`", "bit-cast")
	}
	var names []string
	for _, o := range operations[opConst:] {
		names = append(names, o.name)
	}
	return 0, fmt.Errorf("unknown operation %q%s", name, ir.DidYouMean(name, names))
}

func unsupported(what, extension string) error {
	return fmt.Errorf("%s belongs to Bril's %s extension; only core, memory, float and char are supported",
		what, extension)
}

// opcodeFor returns the instruction that applies an operator to a first operand of that type, if Bril has one.
func opcodeFor(op ir.Op, operand *ir.Type) (opcode, bool) {
	for code, o := range operations {
		if o.op == op && (o.operand == operand.Kind || o.operand == 0 && operand.Kind == ir.Pointer) {
			return opcode(code), true
		}
	}
	return 0, false
}
